import {linkStat} from '../base/files.js'

/** The coarsest file times are two seconds apart, so a younger file could change again and keep its time. */
const SETTLED_MS = 2000

/** Equal for two looks only when none of the files changed between them. Undefined when that cannot be told. */
export function stampOf(paths: string[]): string | undefined {
  const files = paths.map((path) => ({path, stats: linkStat(path)}))
  if (files.some(({stats}) => stats && (stats.isDirectory() || Date.now() - stats.ctimeMs < SETTLED_MS)))
    return undefined
  return files.map(({path, stats}) => `${path}\0${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`).join('\0')
}
