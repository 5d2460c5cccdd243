import {readdirSync} from 'node:fs'
import {linkStat} from '../base/files.js'
import {memoize} from '../base/memoize.js'
import {onDisk, parentsOf, splitNames} from './names.js'

/** Returns a test of whether the folder has a name in exactly that letter case, which `stat` cannot tell on every disk. */
export function spellingTestFor(folder: string): (name: string) => boolean {
  const namesIn = memoize((parent: string): Set<string> => {
    const path = onDisk(folder, parent)
    return new Set(linkStat(path)?.isDirectory() ? readdirSync(path, 'buffer').flatMap(splitNames) : [])
  })
  const isListed = (path: string): boolean => {
    const start = path.lastIndexOf('/') + 1
    return namesIn(path.slice(0, start)).has(path.slice(start))
  }
  return (name) => [...parentsOf(name), name].every(isListed)
}
