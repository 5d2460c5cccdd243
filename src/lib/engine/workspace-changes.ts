import {isInside, statIfPresent} from '../base/files.js'
import {type Changes, watchChanges} from '../git/changes.js'
import {findGitTop} from '../project/root.js'

interface Writer {
  workspace: string
  /** Another writer has been in the same folder, so nobody can say whose a change is. */
  shared: boolean
}

const writers = new Set<Writer>()

export interface ChangeCounter {
  /** Null when git cannot tell, or when the changes are not this run's alone. Call it once. */
  finish(): Promise<Changes | null>
}

export async function startCountingChanges(
  workspace: string,
  scratchDir: string,
  stop: AbortSignal,
): Promise<ChangeCounter> {
  const writer = {workspace, shared: false}
  for (const other of writers) {
    if (!isInside(workspace, other.workspace) && !isInside(other.workspace, workspace)) continue
    other.shared = true
    writer.shared = true
  }
  writers.add(writer)
  const canCount = !writer.shared && findGitTop(workspace) !== undefined
  const count = canCount ? await watchChanges(workspace, scratchDir, stop) : null
  return {
    async finish() {
      const changes = count && !writer.shared ? await count() : null
      writers.delete(writer)
      return writer.shared ? null : changes
    },
  }
}

/** For where git cannot tell. It walks the whole folder, so it is only for rare questions. */
export async function hasFileChangedSince(workspace: string, since: string): Promise<boolean> {
  const {glob} = await import('tinyglobby')
  const ignore = ['**/.git', '**/node_modules', '**/.serena', '**/.agents/results']
  const files = await glob('**', {cwd: workspace, dot: true, absolute: true, followSymbolicLinks: false, ignore})
  return files.some((file) => (statIfPresent(file)?.ctimeMs ?? 0) >= Date.parse(since))
}
