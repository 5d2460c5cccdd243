import {realpathSync} from 'node:fs'
import {join, relative} from 'node:path'
import {withTempFolder} from '../base/temp-folder.js'
import {Repository} from '../git/repository.js'
import type {Shell} from '../process/shell.js'
import {newMarker} from '../process/tree.js'
import {findGitTop} from '../project/root.js'
import {CommitTrees} from './commit-trees.js'
import {newWorktreePath, THROWAWAY_PREFIX} from './location.js'
import {Worktree} from './worktree.js'

/** A commit, and the exact tree of its files where that is known. */
export interface Revision {
  commit: string
  exact?: string
}

/** Calls `look` with `folder` as it is in a commit, with its dependencies, in a worktree that is removed afterwards. */
export async function withCheckoutAt<T>(
  folder: string,
  {commit, exact}: Revision,
  shell: Shell,
  look: (workspace: string) => Promise<T>,
): Promise<T> {
  const real = realpathSync(folder)
  const top = findGitTop(real) as string
  const repository = await Repository.open(top)
  const worktree = new Worktree(repository, newWorktreePath(top, THROWAWAY_PREFIX + newMarker()))
  const workspace = join(worktree.path, relative(top, real))
  try {
    await withTempFolder(async (scratch) => {
      const trees = await new CommitTrees(repository, scratch).of(commit, exact)
      await worktree.create({commit, trees, workspace, shell, scratch})
    })
    return await look(workspace)
  } finally {
    await worktree.remove()
  }
}
