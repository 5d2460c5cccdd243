import {OmaError} from '../base/errors.js'
import {plural} from '../base/text.js'

const HOUR_MS = 3_600_000
const UNITS = {
  h: {name: 'hour', ms: HOUR_MS},
  d: {name: 'day', ms: 24 * HOUR_MS},
  w: {name: 'week', ms: 7 * 24 * HOUR_MS},
  m: {name: 'month', ms: 30 * 24 * HOUR_MS},
  y: {name: 'year', ms: 365 * 24 * HOUR_MS},
}

export interface Window {
  /** Such as `2w`. */
  label: string
  /** Such as `2 weeks`. */
  words: string
  ms: number
}

/** Not a duration as in `--timeout`, where `m` is a minute. */
export function parseWindow(text: string): Window {
  const [, digits, letter] = /^(\d{1,4})([hdwmy])$/.exec(text.trim().toLowerCase()) ?? []
  const count = Number(digits)
  if (!(count > 0)) {
    const hint = 'Give 1 to 9999 hours, days, weeks, months or years, as in 24h, 7d, 2w, 1m or 1y.'
    throw new OmaError('usage', `"${text}" is not a time window.`, hint)
  }
  const unit = UNITS[letter as keyof typeof UNITS]
  return {label: `${count}${letter}`, words: plural(count, unit.name), ms: count * unit.ms}
}
