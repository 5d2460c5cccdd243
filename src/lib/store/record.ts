import type {Changes} from '../git/changes.js'
import type {ProcessId} from '../process/table.js'
import type {Access, FailureReason, Usage, VendorEvent} from '../vendors/contract.js'
import type {Check} from '../verify/report.js'

/** Raise it, with a migration in the store, for any change that an older reader would misread. */
export const RECORD_VERSION = 1

/** In the order in which they speak for several runs of one agent: unfinished first, then the worst outcome. */
export const STATUSES = ['running', 'queued', 'crashed', 'failed', 'stopped', 'skipped', 'completed'] as const

export type Status = (typeof STATUSES)[number]
export type Reason = FailureReason | 'denied' | 'timeout' | 'idle' | 'check' | 'conflict' | 'budget' | 'dependency'

export interface Refusal {
  tool: string
  detail: string
}

/** One check after one attempt. */
export interface CheckRecord extends Check {
  attempt: number
  /** The git tree that was checked; null outside git. */
  tree: string | null
}

/** A run as users and scripts see it. */
export interface Run {
  id: string
  session: string
  task: string
  agent: string
  vendor: string
  model: string | null
  access: Access
  workspace: string
  /** Null on this machine. */
  worker: string | null
  /** Task ids in the same session. */
  needs: string[]
  /** The id of the run whose conversation this one continues. */
  resumedFrom: string | null
  status: Status
  reason: Reason | null
  message: string | null
  answer: string | null
  createdAt: string
  startedAt: string | null
  endedAt: string | null
  lastOutputAt: string | null
  /** What the agent is doing now. */
  activity: string | null
  exitCode: number | null
  attempts: number
  vendorSession: string | null
  log: string
  /** Where the work is kept while it is not in the checkout. */
  branch: string | null
  /** The run's worktree, while it exists. */
  worktree: string | null
  /** Whether a worktree's changes are in the checkout. Null for a run in place. */
  merged: boolean | null
  usage: Usage
  changes: Changes | null
  checks: CheckRecord[]
  refusals: Refusal[]
  notes: string[]
}

export interface SupervisorId extends ProcessId {
  id: string
  /** Where the pid means something; see `ProcessTable.scope`. */
  scope: string
}

/** What oma needs to look after a run, and users do not. */
export interface RunOwner {
  supervisor: SupervisorId
  /** The task's place in its plan. */
  position: number
  process: ProcessId | null
  /** The PID and log files to remove when the run ends. */
  tempFiles: string[]
  /** All that the vendor's thread had used when the run ended. */
  threadUsage?: Usage
  /** For a run in place: the git tree against which `verify` tells its faults from older ones. */
  startTree?: string
  work?: WorkState
}

/** Where a run's work is, when it is done apart from the checkout. */
export interface WorkState {
  /** The checkout's top folder. */
  top: string
  /** The worktree's. A resume uses it again, because vendors tie a conversation to its folder. */
  path: string
  /** The commit against which the work is a change. */
  base: string
  /** The commit last saved on `branch`. */
  result: string | null
  branch: string | null
  /** Files that were given to the agent with conflict markers. */
  conflicts: string[]
}

export interface RunRecord extends Run {
  version: typeof RECORD_VERSION
  /** Null stands for a record that could not be read. */
  owner: RunOwner | null
}

export type OwnedRecord = RunRecord & {owner: RunOwner}

export type Outcome = Pick<Run, 'status'> & Partial<Pick<Run, 'reason' | 'message' | 'answer' | 'exitCode'>>

/** A line of a run's events file. `output` is what the program printed outside its vendor's format. */
export type RunEvent =
  VendorEvent | {type: 'output'; stream: 'stdout' | 'stderr'; text: string} | ({type: 'check'} & CheckRecord)
export type StoredEvent = RunEvent & {at: string}

type RunFacts = Pick<RunRecord, 'session' | 'task' | 'agent' | 'vendor' | 'workspace' | 'log' | 'createdAt' | 'owner'>

export function newRecord(facts: RunFacts & Partial<Run>): RunRecord {
  const {session, task, agent, vendor, ...rest} = facts
  return {
    version: RECORD_VERSION,
    id: `${session}/${task}`,
    session,
    task,
    agent,
    vendor,
    model: null,
    status: 'queued',
    reason: null,
    message: null,
    answer: null,
    access: 'write',
    worker: null,
    needs: [],
    resumedFrom: null,
    startedAt: null,
    endedAt: null,
    lastOutputAt: null,
    activity: null,
    exitCode: null,
    attempts: 0,
    vendorSession: null,
    branch: null,
    worktree: null,
    merged: null,
    usage: {inputTokens: null, cachedTokens: null, outputTokens: null, costUsd: null},
    changes: null,
    checks: [],
    refusals: [],
    notes: [],
    ...rest,
  }
}

export function toRun({version: _version, owner: _owner, ...run}: RunRecord): Run {
  return run
}

export function isFinished(run: Pick<Run, 'status'>): boolean {
  return run.status !== 'queued' && run.status !== 'running'
}

/** A run that was resumed no longer speaks for its task; the resume does. */
export function withoutResumed<R extends Run>(runs: R[]): R[] {
  const resumed = new Set(runs.map(({resumedFrom}) => resumedFrom))
  return runs.filter(({id}) => !resumed.has(id))
}

/** Goes into the environment of the run's processes. The dot at the end keeps 1 from matching 10. */
export function markerOf({supervisor, position}: RunOwner): string {
  return `${supervisor.id}.${position}.`
}

/** The status that speaks for several runs. Undefined for none. */
export function overallStatus(runs: Run[]): Status | undefined {
  const present = new Set(withoutResumed(runs).map(({status}) => status))
  return STATUSES.find((status) => present.has(status))
}
