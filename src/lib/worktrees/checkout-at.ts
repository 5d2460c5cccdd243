import {realpathSync} from 'node:fs'
import {join, relative} from 'node:path'
import {Repository} from '../git/repository.js'
import type {Shell} from '../process/shell.js'
import {newMarker} from '../process/tree.js'
import {findGitTop} from '../project/root.js'
import {newWorktreePath, THROWAWAY_PREFIX} from './location.js'
import {Worktree} from './worktree.js'

/** Calls `look` with `folder` as it is in a commit, with its dependencies, in a worktree that is removed afterwards. */
export async function withCheckoutAt<T>(
  folder: string,
  commit: string,
  shell: Shell,
  look: (workspace: string) => Promise<T>,
): Promise<T> {
  const real = realpathSync(folder)
  const top = findGitTop(real) as string
  const worktree = new Worktree(await Repository.at(top), newWorktreePath(top, THROWAWAY_PREFIX + newMarker()))
  const workspace = join(worktree.path, relative(top, real))
  try {
    await worktree.create(commit, workspace, shell)
    return await look(workspace)
  } finally {
    await worktree.remove()
  }
}
