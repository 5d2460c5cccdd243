import {DAY_MS, MINUTE_MS} from '../../base/units.js'
import {readHistory} from '../../git/history.js'

const SESSION_GAP_MINUTES = 45
const DEEP_MINUTES = 50
const MEDIUM_MINUTES = 20

export interface WorkSessions {
  deep: number
  medium: number
  micro: number
  totalMinutes: number
}

/** Commits with short gaps between them make one session, of at least a minute. */
export function workSessionsOf(times: number[]): WorkSessions {
  const sessions = {deep: 0, medium: 0, micro: 0, totalMinutes: 0}
  // A typed array sorts without a callback. This runs after git has ended, so the user waits for all of it.
  const sorted = Float64Array.from(times).sort()
  let start: number | undefined
  for (let index = 0; index < sorted.length; index++) {
    const time = sorted[index] as number
    start ??= time
    if ((sorted[index + 1] ?? Number.POSITIVE_INFINITY) - time <= SESSION_GAP_MINUTES * MINUTE_MS) continue
    const minutes = Math.max(1, Math.round((time - start) / MINUTE_MS))
    sessions[minutes >= DEEP_MINUTES ? 'deep' : minutes >= MEDIUM_MINUTES ? 'medium' : 'micro'] += 1
    sessions.totalMinutes += minutes
    start = undefined
  }
  return sessions
}

export function hourOf(time: number): number {
  return new Date(time).getHours()
}

/** Numbers the days of the local calendar. */
export function dayOf(time: number): number {
  return Math.floor((time - new Date(time).getTimezoneOffset() * MINUTE_MS) / DAY_MS)
}

/** Counts the days in a row that have a commit, up to a given day or the one before. */
export class Streaks {
  private readonly days = new Set<number>()

  add(time: number): void {
    this.days.add(dayOf(time))
  }

  endingAt(time: number): number {
    const {first, last} = this.spanAt(time)
    return last - first + 1
  }

  /** A streak can be longer than what was read. Only then is more read: dates alone, up to the first gap. */
  async extend(root: string, readBackTo: number, ends: number[]): Promise<void> {
    const mayGoOn = (oldest: number): boolean => ends.some((end) => this.spanAt(end).first - 1 <= dayOf(oldest))
    if (!mayGoOn(readBackTo)) return
    for await (const commits of readHistory(root, {})) {
      for (const {authoredAt} of commits) this.add(authoredAt)
      const oldest = commits.at(-1)
      if (oldest && !mayGoOn(oldest.committedAt)) return
    }
  }

  private spanAt(time: number): {first: number; last: number} {
    const last = this.days.has(dayOf(time)) ? dayOf(time) : dayOf(time) - 1
    let first = last + 1
    while (this.days.has(first - 1)) first -= 1
    return {first, last}
  }
}
