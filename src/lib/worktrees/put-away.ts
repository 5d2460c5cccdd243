import {readFileSync, rmSync} from 'node:fs'
import {basename, join} from 'node:path'
import {namesIn, statIfPresent} from '../base/files.js'
import {isInside} from '../base/paths.js'
import {slugOf} from '../base/slug.js'
import {firstFew} from '../base/text.js'
import type {Snapshot} from '../git/repository.js'
import type {Run, WorkState} from '../store/record.js'
import {appendToResultFile, memoriesDir} from '../store/result-file.js'
import type {Work} from './work.js'

/** Saves work that is not in the checkout on its branch, and removes a worktree that holds nothing else. Returns notes. */
export async function putAway(work: Work, run: Pick<Run, 'id' | 'session' | 'task'>, root: string): Promise<string[]> {
  const {worktree, state} = work
  if (!worktree.isReady) {
    if (!state.result) await worktree.remove()
    return []
  }
  const now = await work.snapshot()
  if (isInside(root, state.top)) await carryResultFiles(now, work.mirror(root), root)
  if (now.tree !== (await work.baseTree())) {
    // On top of any commits that the agent made.
    await work.keep(
      await work.repository.commitOnHead(now.tree, `Work of ${run.id}`, state.path),
      branchNames(run, state),
    )
    return []
  }
  const leftovers = [...(await worktree.strandedWork(now, state.base)), ...(await worktree.newIgnoredFiles(now))]
  if (leftovers.length === 0) {
    await worktree.remove()
    return []
  }
  return [`The worktree ${state.path} is kept, because git does not carry these files of it: ${firstFew(leftovers)}.`]
}

/** The second is for when the first is taken, or cannot be made because of a branch named `oma`. */
export function branchNames(run: Pick<Run, 'session' | 'task'>, {path}: WorkState): string[] {
  return [`oma/${slugOf(run.session)}/${slugOf(run.task)}`, `oma-${basename(path)}`]
}

/** What an agent writes in its result file is no change to merge, but it belongs in the project's copy. */
async function carryResultFiles({index}: Snapshot, from: string, to: string): Promise<void> {
  if (namesIn(memoriesDir(from)).length === 0) return
  const written = await index.git([
    'ls-files',
    '-z',
    '--others',
    '--modified',
    '--',
    join(memoriesDir(from), 'result-*.md'),
  ])
  for (const file of written.split('\0').filter((path) => path && statIfPresent(join(index.folder, path)))) {
    appendToResultFile(to, basename(file), readFileSync(join(index.folder, file), 'utf8'))
    rmSync(join(index.folder, file))
  }
}
