import {relative, resolve} from 'node:path'
import {OmaError} from '../base/errors.js'
import {displayPath, isInside} from '../base/paths.js'
import {didYouMean} from '../base/suggest.js'
import type {Shell} from '../process/shell.js'
import {loadConfig} from '../project/config.js'
import {findGitTop, findProjectRoot} from '../project/root.js'
import {worktreeSettingsOf} from '../project/worktree-settings.js'
import {AGENT_TYPES} from './profile.js'
import type {VerifyReport} from './report.js'
import {type VerifyRequest, verifyWorkspace} from './verify.js'

export interface FolderRequest {
  type: string
  workspace: string
  /** The root of the project that the user stands in. */
  ownRoot: string
  /** A ref whose failures do not count. */
  base?: string
}

/** Verifies a folder of the user's checkout, outside any run. */
export async function verifyFolder(
  {type, workspace, ownRoot, base}: FolderRequest,
  shell: Shell,
): Promise<VerifyReport> {
  const root = isInside(workspace, ownRoot) ? ownRoot : findProjectRoot(workspace)
  const config = loadConfig(root)
  const agent = type.toLowerCase()
  const types = [...new Set([...AGENT_TYPES, ...(config.settings.values.verify?.agents?.keys() ?? [])])]
  if (!types.includes(agent)) {
    throw new OmaError(
      'usage',
      `Unknown agent type "${type}".`,
      `${didYouMean(type, types)}The types are ${types.join(', ')}.`,
    )
  }
  const request = {agent, workspace, root, config, shell}
  return verifyWorkspace(base === undefined ? request : {...request, ...(await baselineAt(base, request))})
}

async function baselineAt(
  ref: string,
  {workspace, root, shell, config}: VerifyRequest,
): Promise<Pick<VerifyRequest, 'base' | 'atBaseline'>> {
  if (!findGitTop(workspace)) {
    throw new OmaError('invalid_input', `${displayPath(workspace)} is not in a git repository.`, 'Leave out --base.')
  }
  const {forkPoint} = await import('../git/fork-point.js')
  const base = await forkPoint(workspace, ref)
  return {
    base,
    async atBaseline(look) {
      const {withCheckoutAt} = await import('../worktrees/checkout-at.js')
      const tools = {shell, settings: worktreeSettingsOf(config.settings.values.worktree)}
      return withCheckoutAt(workspace, {stored: base}, {tools, signal: new AbortController().signal}, (before) =>
        look({workspace: before, root: resolve(before, relative(workspace, root))}),
      )
    },
  }
}
