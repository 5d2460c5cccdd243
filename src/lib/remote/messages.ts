import type {Conversation, PlannedTask} from '../plan/plan.js'
import type {Outcome, Run, RunEvent} from '../store/record.js'

// What oma tells itself through an executor, which does not look inside.

/** Raised for any change to these, since a submitter and a worker are upgraded separately. */
export const MESSAGES_VERSION = 2

export interface Payload extends Pick<PlannedTask, 'agent' | 'persona' | 'prompt' | 'access' | 'settings'> {
  version: number
  /** `vendor` or `vendor/model`. Null leaves it to the worker's config. */
  vendor: string | null
  /** From the top of the repository. */
  workspace: string
  root: string
  /** The commit that the task's changes are counted against, and the one with its changes so far. */
  base: string
  start: string
  conversation: Conversation
}

export const SHARED_FACTS = [
  'activity',
  'lastOutputAt',
  'vendor',
  'model',
  'vendorSession',
  'usage',
  'attempts',
  'checks',
  'refusals',
  'notes',
] as const

export type Facts = Pick<Run, (typeof SHARED_FACTS)[number]>

export interface Update {
  facts?: Facts
  events?: RunEvent[]
  /** A piece of the raw log, in base64. */
  log?: string
}

export interface Report {
  outcome: Outcome
  facts: Facts
  thread: Conversation['thread']
  /** What agents wrote in result files, by file name. */
  resultFiles: Record<string, string>
}
