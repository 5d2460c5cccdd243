import type {Access} from '../vendors/contract.js'

export const MAX_TASKS = 10_000

/** A task as the user gave it, before anything is looked up. */
export interface TaskRequest {
  agent: string
  prompt: string
  id?: string
  needs?: string[]
  workspace?: string
  vendor?: string
  access?: Access
  timeoutMs?: number
  idleTimeoutMs?: number
  /** Where the task, or one of its keys, was written. It goes in front of errors. */
  placeOf?(key?: string): string
}
