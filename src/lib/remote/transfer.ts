import type {InWorktree} from '../run/in-worktree.js'
import type {Run} from '../store/run.js'
import {branchNames} from '../worktrees/branch.js'
import type {Work} from '../worktrees/work.js'

// Files travel to and from a worker as commits.

/** The work so far, as a commit on its base. */
export async function commitForWorker(work: Work): Promise<string> {
  const {before, after} = await work.change()
  if (before === after) return work.state.base
  return work.repository.commit((await work.withStored(after)).stored, work.state.base, 'The work so far')
}

/** Replaces the work by what a worker has made of it. */
export async function takeFromWorker(copy: InWorktree, commit: string, run: Run): Promise<void> {
  const {work} = copy
  const tree = await exactTreeOf(work, commit)
  // First on the branch, where it is safe whatever happens to the worktree.
  if (!work.worktree.isReady && tree !== (await work.base()).exact)
    await work.keep(commit, tree, {}, branchNames(run, work.state.path))
  if (!work.worktree.isReady) await copy.ensureWorktree()
  const failure = `The worker's changes, which are the commit ${commit}, cannot be put in the worktree`
  await work.move(await work.snapshot(), {tree, head: work.state.base, next: {}}, failure)
}

/**
 * The worker was given the work so far as git stores it, and sends changed files byte for byte. Merging gives them
 * back what git's filters had left out. Where that clashes, as with line endings, git converts the worker's file.
 */
async function exactTreeOf(work: Work, commit: string): Promise<string> {
  const {repository} = work
  const given = await work.withStored((await work.change()).after)
  const {tree, conflicts} = await repository.merge(given.stored, given.exact, await repository.treeOf(commit))
  if (conflicts.length === 0) return tree
  const changes = await repository.changesBetween(tree, (await work.treesOf(commit)).exact)
  return repository.withEntries(
    tree,
    changes.filter(({path}) => conflicts.includes(path)),
    work.scratch,
  )
}
