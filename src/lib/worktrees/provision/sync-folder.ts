import {chmodSync, mkdirSync, readlinkSync, rmSync, type Stats, statSync, symlinkSync} from 'node:fs'
import {linkStat} from '../../base/files.js'
import {onDisk, parentsOf} from '../../git/names.js'
import {namesOf} from '../side-files/walk.js'
import {TOOL_CACHE} from './copy.js'

export interface FolderSync {
  /** The tops of the original and of the copy. Paths are from there. */
  from: string
  to: string
  /** The dependency folders, any of which can be a link to a folder in the original. */
  roots: string[]
  /** A file of the original that was made after this time is new, even with the size and the times of the one before. */
  since: number
  /** Puts the original's file where the copy has nothing. */
  placeFile(path: string, original: Stats): void
}

/**
 * Makes the copy equal to the original at the paths that were touched on either side, and looks at nothing else.
 * Returns the files and links that it put in, and whether it changed anything at all.
 */
export function syncTouched(
  touched: string[],
  {from, to, roots, since, placeFile}: FolderSync,
): {placed: string[]; hasChanged: boolean} {
  const placed: string[] = []
  const replaced = new Set<string>()
  const originalAt = (path: string): Stats | undefined => {
    if (TOOL_CACHE.test(path)) return undefined
    return roots.includes(path) ? statSync(onDisk(from, path)) : linkStat(onDisk(from, path))
  }

  const place = (path: string, original: Stats | undefined): void => {
    if (original?.isDirectory()) {
      mkdirSync(onDisk(to, path), original.mode | 0o700)
      for (const name of namesOf(from, path)) place(`${path}/${name}`, originalAt(`${path}/${name}`))
    } else if (original?.isSymbolicLink() || original?.isFile()) {
      if (original.isFile()) placeFile(path, original)
      else symlinkSync(readlinkSync(onDisk(from, path), 'buffer'), onDisk(to, path))
      placed.push(path)
    }
  }

  const sync = (path: string): void => {
    const [original, copy] = [originalAt(path), linkStat(onDisk(to, path))]
    if (original?.isDirectory() && copy?.isDirectory()) {
      if ((original.mode | 0o700) !== copy.mode) chmodSync(onDisk(to, path), original.mode | 0o700)
      const [wanted, present] = [new Set(namesOf(from, path)), new Set(namesOf(to, path))]
      for (const name of new Set([...wanted, ...present]))
        if (!wanted.has(name) || !present.has(name) || TOOL_CACHE.test(`${path}/${name}`)) sync(`${path}/${name}`)
    } else if (!isSame(path, original, copy)) {
      rmSync(onDisk(to, path), {recursive: true, force: true})
      place(path, original)
      replaced.add(path)
    }
  }

  const isSame = (path: string, original: Stats | undefined, copy: Stats | undefined): boolean => {
    if (!original || !copy) return !original && !copy
    if (!original.isSymbolicLink() || !copy.isSymbolicLink())
      return original.birthtimeMs <= since && looksAlike(original, copy)
    return readlinkSync(onDisk(from, path)) === readlinkSync(onDisk(to, path))
  }

  // Folders come first. What lay in one that was replaced is done with, and may now be behind a link.
  for (const path of [...new Set(touched)].sort())
    if (![path, ...parentsOf(path)].some((each) => replaced.has(each))) sync(path)
  return {placed, hasChanged: replaced.size > 0}
}

export function looksAlike(original: Stats, copy: Stats): boolean {
  return original.mode === copy.mode && original.size === copy.size && Math.abs(original.mtimeMs - copy.mtimeMs) < 1
}
