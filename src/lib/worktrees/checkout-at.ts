import {realpathSync} from 'node:fs'
import {join, relative} from 'node:path'
import {withTempFolder} from '../base/temp-folder.js'
import {findGitTop} from '../project/root.js'
import {Checkout, type Checkouts} from './checkout.js'
import {CommitTrees} from './commit-trees.js'
import {type Blueprint, prepareWorktree} from './prepare.js'
import {Worktree} from './worktree.js'

/** A commit or a tree as git stores it, and its exact tree where that is known. */
export interface Revision {
  stored: string
  exact?: string
}

type Options = Pick<Required<Blueprint>, 'tools' | 'signal'> & {checkouts?: Checkouts}

/** Calls `look` with `folder` as it is in a revision, with its dependencies, in a worktree that is lent for that. */
export async function withCheckoutAt<T>(
  folder: string,
  revision: Revision,
  options: Options,
  look: (workspace: string) => Promise<T>,
): Promise<T> {
  const workspace = realpathSync(folder)
  const top = findGitTop(workspace) as string
  const checkout = await Checkout.open(top, options.checkouts)
  const worktree = new Worktree(checkout, await checkout.pool().lease('baseline'))
  try {
    await withTempFolder(async (scratch) => {
      const [trees, position] = await Promise.all([
        new CommitTrees(checkout.repository, scratch).of(revision.stored, revision.exact),
        checkout.position(),
      ])
      const start = {...position, ...trees, staged: trees.stored}
      await prepareWorktree(worktree, {
        ...options,
        start,
        tree: trees.exact,
        workspace,
        links: {},
        scratch,
        onActivity() {},
      })
    })
    return await look(join(worktree.path, relative(top, workspace)))
  } finally {
    checkout.pool().giveBack(worktree.path)
    if (!options.checkouts) await checkout.close(options.tools.settings.keep)
  }
}
