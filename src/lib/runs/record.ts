import type {Changes} from '../git/changes.js'
import type {ProcessId} from '../process/table.js'
import type {Access, FailureReason, Usage, VendorEvent} from '../vendors/contract.js'

/** Raise it, with a migration in the store, for any change that an older reader would misread. */
export const RECORD_VERSION = 1

/** In the order in which they speak for several runs of one agent: unfinished first, then the worst outcome. */
export const STATUSES = ['running', 'queued', 'crashed', 'failed', 'stopped', 'skipped', 'completed'] as const

export type Status = (typeof STATUSES)[number]
export type Reason = FailureReason | 'denied' | 'timeout' | 'idle' | 'dependency'

export interface Refusal {
  tool: string
  detail: string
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
  branch: string | null
  usage: Usage
  changes: Changes | null
  checks: unknown[]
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
}

export interface RunRecord extends Run {
  version: typeof RECORD_VERSION
  /** Null stands for a record that could not be read. */
  owner: RunOwner | null
}

export type Outcome = Pick<Run, 'status'> & Partial<Pick<Run, 'reason' | 'message' | 'answer' | 'exitCode'>>

/** A line of a run's events file. `output` is what the program printed outside its vendor's format. */
export type RunEvent = VendorEvent | {type: 'output'; stream: 'stdout' | 'stderr'; text: string}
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

/** Goes into the environment of the run's processes. The dot at the end keeps 1 from matching 10. */
export function markerOf({supervisor, position}: RunOwner): string {
  return `${supervisor.id}.${position}.`
}
