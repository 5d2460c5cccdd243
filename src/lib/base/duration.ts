import {DAY_MS, HOUR_MS, MINUTE_MS} from './units.js'

const UNIT_MS = {ms: 1, s: 1000, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS} as const
/** Node's timers overflow a little above this. */
export const MAX_DURATION_MS = 24 * DAY_MS

/** How long an agent or a command may be silent. */
export const DEFAULT_IDLE_TIMEOUT_MS = 15 * MINUTE_MS

export const DURATION_FORM = 'a duration of at most 24d, such as 90s, 30m or 1h30m (0 for none)'

/** Milliseconds, or undefined when the text is no duration. A bare number is seconds. */
export function parseDuration(text: string): number | undefined {
  const compact = text.toLowerCase().replaceAll(' ', '')
  const withUnit = /^[\d.]+$/.test(compact) ? `${compact}s` : compact
  let total = 0
  let matched = 0
  for (const [part, amount, unit] of withUnit.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h|d)/gy)) {
    total += Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]
    matched += part.length
  }
  return matched > 0 && matched === withUnit.length && total <= MAX_DURATION_MS ? Math.ceil(total) : undefined
}

export function formatDuration(ms: number): string {
  if (ms < 100) return `${Math.round(ms)}ms`
  if (ms < 9950) return `${Number((ms / 1000).toFixed(1))}s`
  const seconds = Math.round(ms / 1000)
  if (seconds < 60) return `${seconds}s`
  const minutes = Math.floor(seconds / 60)
  const [large, small] =
    minutes < 60 ? [`${minutes}m`, `${seconds % 60}s`] : [`${Math.floor(minutes / 60)}h`, `${minutes % 60}m`]
  return small.startsWith('0') ? large : `${large}${small}`
}
