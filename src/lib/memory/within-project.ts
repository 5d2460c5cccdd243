import {realpathSync} from 'node:fs'
import {OmaError} from '../base/errors.js'
import {displayPath, foldersUpFrom, isInside, statIfPresent} from '../base/files.js'

/** Returns the path, unless a link takes it out of the project. A cloned repository can bring one that leads anywhere. */
export function withinProject(root: string, path: string): string {
  const realRoot = realpathSync(root)
  const link = foldersUpFrom(path).findLast(
    (step) => isInside(step, root) && statIfPresent(step) && !isInside(realpathSync(step), realRoot),
  )
  if (!link) return path
  const message = `${displayPath(link)} is a link that leads out of the project.`
  throw new OmaError('invalid_input', message, 'Remove the link, or put a copy in its place.')
}
