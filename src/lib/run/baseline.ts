import {join, relative} from 'node:path'
import {isInside} from '../base/paths.js'
import type {VerifyRequest} from '../verify/verify.js'
import type {Revision} from '../worktrees/checkout-at.js'
import type {RunContext} from './context.js'

/** Lets `verify` look at the workspace as it was before the task. `top` is the top of its checkout. */
export function baselineOf(
  {top, workspace}: {top: string; workspace: string},
  revision: () => Promise<Revision>,
  {store: {root}, launcher}: RunContext,
): VerifyRequest['atBaseline'] {
  return async (look) => {
    const {withCheckoutAt} = await import('../worktrees/checkout-at.js')
    const toRoot = relative(workspace, isInside(root, top) ? root : top)
    return withCheckoutAt(workspace, await revision(), launcher.shell, (before) =>
      look({workspace: before, root: join(before, toRoot)}),
    )
  }
}
