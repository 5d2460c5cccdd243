import {join, relative} from 'node:path'
import {isInside} from '../base/paths.js'
import type {Repository} from '../git/repository.js'
import type {VerifyRequest} from '../verify/verify.js'
import type {SiteSetting} from './site.js'

/** Lets `verify` look at the workspace as it was before the task. */
export function baselineOf(
  repository: Repository,
  commit: () => Promise<string>,
  {root, task, shell}: Pick<SiteSetting, 'root' | 'shell'> & {task: {workspace: string}},
): VerifyRequest['atBaseline'] {
  return async (look) => {
    const {withCheckoutAt} = await import('../worktrees/checkout-at.js')
    const toRoot = relative(task.workspace, isInside(root, repository.top) ? root : repository.top)
    return withCheckoutAt(task.workspace, await commit(), shell, (workspace) =>
      look({workspace, root: join(workspace, toRoot)}),
    )
  }
}
