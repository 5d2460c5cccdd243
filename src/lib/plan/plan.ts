import type {RunSettings} from '../project/task-settings.js'
import type {Executor} from '../remote/contract.js'
import type {WorkState} from '../store/record.js'
import type {VendorChoice} from '../vendors/choose-vendor.js'
import {buildCommandLine, type CommandLine} from '../vendors/command-line.js'
import type {Access, Usage} from '../vendors/contract.js'
import {ANY_VENDOR, type Vendor} from '../vendors/registry.js'

/** Validated and complete. Plain data but for adapters and executors, so that it can be handed to a detached supervisor. */
export interface Plan {
  root: string
  session: {id: string} | {prefix: string}
  concurrency: number
  tasks: PlannedTask[]
}

export interface PlannedTask {
  /** Null lets the session number the task after `stem`. */
  id: string | null
  stem: string
  /** Positions in the plan. */
  needs: number[]
  /** Tasks that it needs and that completed before this plan, by their ids in the session. */
  needsEarlier: string[]
  agent: {name: string; tools: string[] | null; permissionMode: string | null}
  persona: string
  prompt: string
  vendor: Vendor
  model: string | null
  /** Installed vendors to move on to, in order. */
  fallback: VendorChoice[]
  access: Access
  workspace: string
  workspaceReason: string
  settings: RunSettings
  /** Whether it gets a worktree. */
  isolated: boolean
  notes: string[]
  resumedFrom: string | null
  conversation: Conversation | null
  /** The worktree of the run that it resumes. */
  work: WorkState | null
  /** From the unfinished run in place that it resumes. */
  startTree?: string
  /** The worker that holds the conversation. */
  worker: string | null
  /** Null for this machine. */
  executor: Executor | null
  /** It came from another machine, whose checkout it belongs to. */
  isOnWorker?: boolean
}

/** What has been said to an agent so far. */
export interface Conversation {
  /** The vendor's own thread, with all that it has used. Null when there is none to continue. */
  thread: {id: string; usage: Usage} | null
  turns: {prompt: string; answer: string | null}[]
}

export function commandLineOf(
  task: PlannedTask,
  filesDir: string,
  prompt = task.prompt,
  thread = task.conversation?.thread,
): CommandLine {
  const {persona, access, workspace} = task
  return buildCommandLine(task.vendor, task.model, {
    prompt,
    persona,
    access,
    tools: task.agent.tools,
    workspace,
    filesDir,
    resume: thread?.id,
  })
}

/** The vendors that could take the task. Empty when it is up to a worker. */
export function vendorsOf({vendor, fallback}: PlannedTask): string[] {
  return vendor.name === ANY_VENDOR ? [] : [...new Set([vendor.name, ...fallback.map((choice) => choice.vendor.name)])]
}
