import type {RunRecord} from '../../store/record.js'
import type {RunStore} from '../../store/store.js'

/** Looks, and changes nothing. The items of one finder that need consent share one question. */
export type Finder = (scope: Scope) => Finding[] | Promise<Finding[]>

export interface Scope {
  store: RunStore
  /** The project's runs, by session. */
  sessions: Map<string, RunRecord[]>
  /** Runs that ended before this time are old. Undefined without `--older-than`. */
  cutoff?: number
}

export type Finding = Item | Skip

export interface Item {
  description: string
  /** True for all but oma's own dead temp files. */
  needsConsent: boolean
  /** A question may have waited for long, so this looks again where it matters, and returns a skip if it holds back. */
  remove(): Skip | undefined | Promise<Skip | undefined>
}

export interface Skip {
  description: string
  reason: string
}

export function isItem(finding: Finding): finding is Item {
  return 'remove' in finding
}
