import {utimesSync, writeFileSync} from 'node:fs'

/** File times come from a clock that can be this far behind, so a change right after a look could seem older than it. */
export const CLOCK_SLACK_MS = 12

/** A time such that whatever is changed from now on is newer. */
export function momentBeforeLook(): number {
  return Date.now() - CLOCK_SLACK_MS
}

/** A file for `find` to compare times with. */
export function stampFile(path: string, timeMs: number): string {
  writeFileSync(path, '')
  utimesSync(path, timeMs / 1000, timeMs / 1000)
  return path
}
