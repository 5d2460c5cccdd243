import type {Run} from '../runs/record.js'
import {dollars, secondsOf} from './figures.js'

// The figures that only the dashboards have room for.

export function costOf({usage}: Run): string {
  return usage.costUsd === null ? '' : dollars(usage.costUsd)
}

/** The time since the last output of a run at work. */
export function quietOf({status, lastOutputAt, startedAt}: Run): string {
  const since = lastOutputAt ?? startedAt
  if (status !== 'running' || !since) return ''
  return secondsOf(Math.max(0, Math.floor((Date.now() - Date.parse(since)) / 1000)))
}
