import {createHash} from 'node:crypto'
import {mkdirSync, realpathSync} from 'node:fs'
import {basename, join, resolve} from 'node:path'
import {currentEnv, homeFolder} from '../base/environment.js'
import {OmaError} from '../base/errors.js'
import {isInside} from '../base/paths.js'
import {slugOf} from '../base/slug.js'

/** Outside the repository, where no tool finds the checkout's code or `node_modules` by looking upwards. */
export function worktreesFolder(top: string): string {
  const state =
    currentEnv().OMA_WORKTREES ||
    join(currentEnv().XDG_STATE_HOME || join(homeFolder(), '.local', 'state'), 'oma', 'worktrees')
  return join(resolve(state), `${slugOf(basename(top))}-${createHash('sha256').update(top).digest('hex').slice(0, 8)}`)
}

export function newWorktreePath(top: string, name: string): string {
  const folder = worktreesFolder(top)
  if (isInside(folder, top)) {
    throw new OmaError(
      'unsupported',
      `Worktrees would lie inside the repository, in ${folder}.`,
      'Set OMA_WORKTREES to a folder outside it.',
    )
  }
  mkdirSync(folder, {recursive: true, mode: 0o700})
  return join(realpathSync(folder), name)
}

/** Nothing in a worktree whose name starts with this is anyone's work. */
export const THROWAWAY_PREFIX = 'baseline.'
