import {UNCOMMITTED_MESSAGE} from '../git/repository.js'
import type {Run} from '../store/run.js'
import {holdOnBranch} from '../worktrees/hold.js'
import type {Work} from '../worktrees/work.js'

// Files travel to and from a worker as commits.

/** The checkout as the work was given it, and the work so far as a commit on that. */
export async function commitsForWorker(work: Work): Promise<{base: string; start: string}> {
  const {repository} = work
  const change = await work.change()
  const head = work.state.start?.head ?? undefined
  const {stored} = change.before
  const base =
    head && (await repository.treeOf(head)) === stored
      ? head
      : await repository.commit(stored, head, UNCOMMITTED_MESSAGE)
  if (change.before.exact === change.after) return {base, start: base}
  return {base, start: await repository.commit(await work.storedTreeOf(change), base, 'The work so far')}
}

/** Replaces the work by what a worker has made of it. */
export async function takeFromWorker(work: Work, commit: string, run: Run): Promise<void> {
  await work.replace(await exactTreeOf(work, commit), work.state.conflicts)
  // Without a worktree, a crash would leave it nowhere.
  if (!work.worktree) await holdOnBranch(work, await work.change(), run)
}

/**
 * The worker was given the work so far as git stores it, and sends changed files byte for byte. Merging gives them
 * back what git's filters had left out. Where that clashes, as with line endings, git converts the worker's file.
 */
async function exactTreeOf(work: Work, commit: string): Promise<string> {
  const {repository, commits} = work
  const {before, after} = await work.change()
  const given = await commits.withStored(after, before)
  const {tree, conflicts} = await repository.merge(given.stored, given.exact, await repository.treeOf(commit))
  if (conflicts.length === 0) return tree
  const changes = await repository.changesBetween(tree, (await commits.of(commit, undefined, given)).exact)
  return repository.withEntries(
    tree,
    changes.filter(({path}) => conflicts.includes(path)),
    work.scratch,
  )
}
