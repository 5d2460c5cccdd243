import {existsSync, readFileSync, rmSync} from 'node:fs'
import {basename, join} from 'node:path'
import {namesIn, statIfPresent} from '../base/files.js'
import {isInside} from '../base/paths.js'
import {appendToResultFile, memoriesDir} from '../store/result-file.js'
import type {Recorder} from '../store/run-change.js'
import {branchNames} from './branch.js'
import {isEmptyChange} from './change.js'
import {newIgnoredFiles, workInOtherRepositories} from './leftovers.js'
import type {Work} from './work.js'
import type {Snapshot} from './worktree.js'

/** Saves work that is not in the checkout on its branch, and removes a worktree that holds nothing else. */
export async function releaseWorktree(work: Work, run: Recorder, root: string): Promise<void> {
  const {worktree} = work
  if (worktree.isReady) await saveOrRemove(work, run, root)
  else if (worktree.isIncomplete) await worktree.remove()
  if (!existsSync(worktree.path)) run.emit({type: 'worktree-removed'})
}

async function saveOrRemove(work: Work, run: Recorder, root: string): Promise<void> {
  const {worktree, repository, state} = work
  const now = await work.snapshot()
  if (isInside(root, state.top)) await carryResultFiles(now, work.mirror(root), root)
  // The modes that the agent set stay in the worktree after they have landed.
  const change = run.record.merged
    ? {before: (await work.base()).exact, after: now.tree, permissions: {}}
    : await work.changeIn(now)
  if (!isEmptyChange(change) || state.branch) {
    const {stored} = await work.withStored(now.tree)
    // On top of any commits that the agent made.
    const commit = await repository.commitOnHead(stored, `Work of ${run.record.id}`, state.path)
    return work.keep(commit, now.tree, change.permissions, branchNames(run.record, state.path))
  }
  const files = (
    await Promise.all([workInOtherRepositories(now, change.before), newIgnoredFiles(worktree, now)])
  ).flat()
  if (files.length === 0) await worktree.remove()
  else run.emit({type: 'worktree-kept', path: state.path, files})
}

/** What an agent writes in its result file is no change to merge, but it belongs in the project's copy. */
async function carryResultFiles({index}: Snapshot, from: string, to: string): Promise<void> {
  if (namesIn(memoriesDir(from)).length === 0) return
  const written = await index.names([
    'ls-files',
    '-z',
    '--others',
    '--modified',
    '--',
    join(memoriesDir(from), 'result-*.md'),
  ])
  for (const file of written.filter((path) => statIfPresent(join(index.folder, path)))) {
    appendToResultFile(to, basename(file), readFileSync(join(index.folder, file), 'utf8'))
    rmSync(join(index.folder, file))
  }
}
