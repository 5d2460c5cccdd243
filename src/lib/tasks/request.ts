import type {Agent} from '../agents/definition.js'
import type {Conversation, PlannedTask} from '../plan/plan.js'
import type {RunSettings} from '../project/task-settings.js'
import type {Access} from '../vendors/contract.js'

export const MAX_TASKS = 10_000

/** A task as the user gave it, before anything is looked up. */
export interface TaskRequest {
  /** A name to look up, or the agent itself. */
  agent: string | Agent
  prompt: string
  id?: string
  /** Task ids, or positions in the plan. */
  needs?: (string | number)[]
  workspace?: string
  vendor?: string
  access?: Access
  settings?: Partial<RunSettings>
  /** A step towards a result that a later task is checked for. */
  isUnchecked?: boolean
  /** For the user, on the run. */
  notes?: string[]
  /** The run that this one continues, and the vendor that holds its thread. */
  resumes?: {run: string; vendor: string; conversation: Conversation} & Pick<
    PlannedTask,
    'stem' | 'needsEarlier' | 'work' | 'worker' | 'startTree'
  >
  /** Where the task, or one of its keys, was written. It goes in front of errors. */
  placeOf?(key?: string): string
}
