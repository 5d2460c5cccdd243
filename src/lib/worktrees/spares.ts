import {dirname, join} from 'node:path'
import {newMarker} from '../process/tree.js'
import {THROWAWAY_PREFIX} from './location.js'
import type {Worktree} from './worktree.js'

// A task that changed nothing leaves a worktree as good as new. Renaming it for the next task costs far less than
// writing all the files again.

/** What a worktree was made for. The workspace decides which dependencies it needs. */
interface Purpose {
  workspace: string
  commit: string
}

const spares: (Purpose & {worktree: Worktree})[] = []

/** Under a name that `cleanup` knows to be nobody's work, should this process be killed. */
export async function keepAsSpare(worktree: Worktree, purpose: Purpose): Promise<void> {
  spares.push({
    ...purpose,
    worktree: await worktree.rename(join(dirname(worktree.path), THROWAWAY_PREFIX + newMarker())),
  })
}

/** Whether a fitting spare is now at `path`. One from an older checkout is removed. */
export async function useSpare({workspace, commit}: Purpose, path: string): Promise<boolean> {
  const index = spares.findIndex((spare) => spare.workspace === workspace)
  const [spare] = index < 0 ? [] : spares.splice(index, 1)
  if (spare?.commit === commit) return Boolean(await spare.worktree.rename(path))
  await spare?.worktree.remove()
  return false
}

export async function removeSpares(): Promise<void> {
  await Promise.allSettled(spares.splice(0).map(({worktree}) => worktree.remove()))
}
