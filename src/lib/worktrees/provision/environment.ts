import {existsSync} from 'node:fs'
import {delimiter, isAbsolute, join, relative} from 'node:path'
import {currentEnv} from '../../base/environment.js'
import {isInside} from '../../base/paths.js'
import type {Places} from './relocate.js'

const SEARCH_PATHS = ['PATH', 'VIRTUAL_ENV', 'UV_PROJECT_ENVIRONMENT', 'PYTHONPATH', 'NODE_PATH']

/**
 * The variables to change for a program that runs in the worktree.
 * With the checkout's virtual environment active, `pip install` would otherwise write to the checkout.
 */
export function worktreeEnv({checkout, worktree}: Places): Record<string, string> {
  const move = (path: string): string => {
    const moved = isAbsolute(path) && isInside(path, checkout) ? join(worktree, relative(checkout, path)) : path
    return existsSync(moved) ? moved : path
  }
  return Object.fromEntries(
    SEARCH_PATHS.flatMap((name) => {
      const value = currentEnv()[name]
      const moved = value?.split(delimiter).map(move).join(delimiter)
      return moved === undefined || moved === value ? [] : [[name, moved]]
    }),
  )
}
