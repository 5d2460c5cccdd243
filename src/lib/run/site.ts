import type {Difference} from '../git/changes.js'
import type {Checks} from '../landing/land.js'
import type {PlannedTask} from '../plan/plan.js'
import type {Shell} from '../process/shell.js'
import type {Run, RunOwner, RunRecord} from '../store/record.js'
import type {VerifyRequest} from '../verify/verify.js'

/** Where a run's agent works: in the checkout itself, or in a worktree. */
export interface Site {
  readonly workspace: string
  /** The project root that goes with it. */
  readonly root: string
  /** What the agent must be told about the place, ahead of its task. */
  readonly briefing?: string
  /** For the agent and the checks. */
  readonly env?: Record<string, string | undefined>
  /** Added to the agent's system prompt. */
  readonly rules?: string
  /** After each attempt, before anything looks at the files. */
  settle?(): Promise<void>
  /** The git tree of the files as they are now; null outside git. */
  tree(): Promise<string | null>
  /** Null when it cannot be told, or is not this run's alone. */
  difference(): Promise<Difference | null>
  /** What `verify` needs to tell this run's faults from older ones. */
  history(): Promise<Pick<VerifyRequest, 'changedFiles' | 'atBaseline'>>
  /** Hands in work that passed its checks. False when they failed on the merged result. */
  deliver(checks?: Checks): Promise<boolean>
  /** However the run ended. Gives what it changed, and keeps any work that was not delivered. */
  close(): Promise<Difference | null>
}

export interface SiteSetting {
  root: string
  task: PlannedTask
  record: RunRecord
  scratch: string
  shell: Shell
  signal: AbortSignal
  onProgress(progress: Partial<Run>): void
  /** Saves the record at once. */
  onOwner?(facts: Partial<RunOwner>): void
  onNote(note: string): void
}
