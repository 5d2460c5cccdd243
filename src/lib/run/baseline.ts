import {join, relative} from 'node:path'
import {isInside} from '../base/paths.js'
import {worktreeSettingsOf} from '../project/worktree-settings.js'
import type {VerifyRequest} from '../verify/verify.js'
import type {Revision} from '../worktrees/checkout-at.js'
import type {WorktreeTools} from '../worktrees/prepare.js'
import type {RunContext} from './context.js'

/** Lets a check look at the workspace in another revision, such as the one before the task. `top` is the top of its checkout. */
export function baselineOf(
  {top, workspace}: {top: string; workspace: string},
  revision: Revision,
  context: RunContext,
): NonNullable<VerifyRequest['atBaseline']> {
  return async (look) => {
    const {store, checkouts, signal} = context
    const {withCheckoutAt} = await import('../worktrees/checkout-at.js')
    const toRoot = relative(workspace, isInside(store.root, top) ? store.root : top)
    const options = {tools: worktreeToolsOf(context), checkouts, signal}
    return withCheckoutAt(workspace, revision, options, (before) =>
      look({workspace: before, root: join(before, toRoot)}),
    )
  }
}

export function worktreeToolsOf({launcher, config}: RunContext): WorktreeTools {
  return {
    shell: launcher.shell,
    allowWrites: launcher.allowWrites,
    settings: worktreeSettingsOf(config.settings.values.worktree),
  }
}
