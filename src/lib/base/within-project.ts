import {realpathSync} from 'node:fs'
import {OmaError} from './errors.js'
import {statIfPresent} from './files.js'
import {displayPath, foldersUpFrom, isInside} from './paths.js'

/** The link that takes a path out of the project, if any. A cloned repository can bring one that leads anywhere. */
export function linkOutOf(root: string, path: string): string | undefined {
  const realRoot = realpathSync(root)
  return foldersUpFrom(path).findLast(
    (step) => isInside(step, root) && statIfPresent(step) && !isInside(realpathSync(step), realRoot),
  )
}

export function withinProject(
  root: string,
  path: string,
  hint = 'Remove the link, or put a copy in its place.',
): string {
  const link = linkOutOf(root, path)
  if (!link) return path
  const message = `${displayPath(link)} is a link that leads out of the project.`
  throw new OmaError('invalid_input', message, hint)
}
