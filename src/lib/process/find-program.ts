import {accessSync, constants} from 'node:fs'
import {delimiter, join} from 'node:path'
import {currentEnv} from '../base/environment.js'
import {statIfPresent} from '../base/files.js'
import {resolveUserPath} from '../base/paths.js'

/** The absolute path of a program on PATH, or of one written as a path from `base`. It runs nothing. */
export function findProgram(
  command: string,
  base: string,
  accepts = (_path: string): boolean => true,
): string | undefined {
  const candidates = command.includes('/')
    ? [resolveUserPath(base, command)]
    : (currentEnv().PATH ?? '')
        .split(delimiter)
        .filter(Boolean)
        // bash takes a `~` that was quoted on its way into PATH for the home folder.
        .map((folder) => resolveUserPath('.', join(folder, command)))
  return candidates.find((path) => isExecutable(path) && accepts(path))
}

function isExecutable(path: string): boolean {
  if (!statIfPresent(path)?.isFile()) return false
  try {
    accessSync(path, constants.X_OK)
    return true
  } catch {
    return false
  }
}
