import {join, relative} from 'node:path'
import {textOrNothing} from '../../base/read-text.js'

/** The instruction files in `folders`, each under its path from `start`, for a vendor that would not load them. */
export function instructionsIn(folders: string[], names: string[], start: string): string[] {
  const paths = folders.flatMap((folder) => [...new Set(names)].map((name) => join(folder, name)))
  return paths.flatMap((path) => {
    const text = textOrNothing(path).trim()
    return text ? [`Instructions from ${relative(start, path)}:\n\n${text}`] : []
  })
}
