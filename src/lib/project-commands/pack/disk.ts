import {readdirSync, readFileSync, type Stats} from 'node:fs'
import {join} from 'node:path'
import {linkStat} from '../../base/files.js'
import {isTakenName, type PackFile} from './layout.js'

// Nothing here follows a link: one that came with a clone or a registry can lead anywhere.

/** `path` itself unless it is a folder, else all but the folders below it. */
export function leavesUnder(base: string, path: string): {path: string; stats: Stats}[] {
  const stats = linkStat(join(base, path))
  if (!stats?.isDirectory()) return stats ? [{path, stats}] : []
  return readdirSync(join(base, path))
    .filter(isTakenName)
    .flatMap((name) => leavesUnder(base, path ? `${path}/${name}` : name))
}

/** `a`, `a/b` for `a/b/c`. */
export function parentsOf(path: string): string[] {
  const names = path.split('/')
  return names.slice(1).map((_, index) => names.slice(0, index + 1).join('/'))
}

/** Whether a link or a file stands where the path needs a folder. */
export function hasBlockedParent(base: string, path: string): boolean {
  return parentsOf(path).some((parent) => linkStat(join(base, parent))?.isDirectory() === false)
}

export function isExecutable(mode: number): boolean {
  return (mode & 0o100) !== 0
}

export function inspect(base: string, path: string): PackFile | 'absent' | 'blocked' {
  if (hasBlockedParent(base, path)) return 'blocked'
  const stats = linkStat(join(base, path))
  if (!stats?.isFile()) return stats ? 'blocked' : 'absent'
  return {content: readFileSync(join(base, path)), executable: isExecutable(stats.mode)}
}
