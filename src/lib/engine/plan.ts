import {capabilitiesOf} from '../agents/capabilities.js'
import {Catalogue} from '../agents/catalogue.js'
import type {Agent} from '../agents/definition.js'
import {type Persona, personaOf} from '../agents/persona.js'
import {locateErrors, OmaError} from '../base/errors.js'
import {memoize} from '../base/memoize.js'
import {slugOf} from '../base/slug.js'
import {inheritedMarkers} from '../process/tree.js'
import {chooseWorkspace} from '../project/choose-workspace.js'
import type {ProjectConfig} from '../project/config.js'
import type {Project} from '../project/project.js'
import {checkSessionId} from '../runs/names.js'
import {resolveNeeds} from '../tasks/graph.js'
import {MAX_TASKS, type TaskRequest} from '../tasks/request.js'
import {chooseVendor} from '../vendors/choose-vendor.js'
import {buildCommandLine, type CommandLine} from '../vendors/command-line.js'
import type {Access} from '../vendors/contract.js'
import {missingProgramError, type Vendor, VendorRegistry} from '../vendors/registry.js'
import {chooseAccess} from './access.js'
import type {Conversation} from './dialogue.js'

const DEFAULT_CONCURRENCY = 8
const DEFAULT_IDLE_TIMEOUT_MS = 15 * 60_000
/** An agent may run oma, and so may its agents; deeper than this is a loop. */
const MAX_NESTING = 3

/** Validated and complete. Plain data but for the vendors' adapters, so that it can be handed to a detached supervisor. */
export interface Plan {
  root: string
  session: {id: string} | {prefix: string}
  concurrency: number
  tasks: PlannedTask[]
}

export interface PlannedTask {
  /** Null lets the session name the task after its agent. */
  id: string | null
  /** Positions in the plan. */
  needs: number[]
  agent: {name: string; tools: string[] | null}
  persona: string
  prompt: string
  vendor: Vendor
  model: string | null
  access: Access
  workspace: string
  workspaceReason: string
  /** 0 for none. */
  timeoutMs: number
  idleTimeoutMs: number
  notes: string[]
  resumedFrom: string | null
  conversation: Conversation | null
}

/** What the command line says. It wins over the tasks and the config. */
export interface PlanOptions {
  session?: string
  sessionPrefix: 'session' | 'parallel'
  concurrency?: number
  /** The value of `--agents`. */
  agents?: string
  vendor?: string
  access?: Access
  timeoutMs?: number
  idleTimeoutMs?: number
  /** A missing program is then a note, so that a plan can be looked at on any machine. */
  dryRun?: boolean
}

interface Planning {
  config: ProjectConfig
  catalogue: Catalogue
  registry: VendorRegistry
  options: PlanOptions
  personaOf(agent: Agent): Persona
}

/** Looks everything up and refuses what cannot work, before anything is written or started. */
export async function makePlan(project: Project, requests: TaskRequest[], options: PlanOptions): Promise<Plan> {
  refuseExcess(requests)
  const sessionId = options.session ?? (process.env.OMA_SESSION_ID || undefined)
  const session = sessionId === undefined ? {prefix: options.sessionPrefix} : {id: checkSessionId(sessionId)}
  const {root} = project
  const registry = await VendorRegistry.load(project)
  const {config} = registry
  const planning = {
    config,
    catalogue: new Catalogue(project, options.agents),
    registry,
    options,
    personaOf: memoize((agent: Agent) => personaOf(agent, root, config.settings.values.language)),
  }

  const agents = requests.map(({agent, placeOf}) =>
    typeof agent === 'string' ? locateErrors(placeOf?.('agent'), () => planning.catalogue.named(agent)) : agent,
  )
  const needs = resolveNeeds(
    requests,
    agents.map(({name}) => slugOf(name)),
  )
  const tasks: PlannedTask[] = []
  for (const [position, request] of requests.entries()) {
    tasks.push(await planTask(planning, request, agents[position] as Agent, needs[position] as number[]))
  }
  // Last, because a mistake in the tasks is the same on every machine and so the more useful thing to hear of.
  for (const [position, task] of tasks.entries()) {
    if (task.vendor.program) continue
    const error = missingProgramError(task.vendor)
    if (!options.dryRun) throw error.at(requests[position]?.placeOf?.('vendor'))
    task.notes.push(`${error.message} ${error.hint.split('\n')[0]}`)
  }
  const concurrency = options.concurrency ?? config.settings.values.concurrency ?? DEFAULT_CONCURRENCY
  return {root, session, concurrency, tasks}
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

async function planTask(planning: Planning, request: TaskRequest, agent: Agent, needs: number[]): Promise<PlannedTask> {
  const {config, registry, options} = planning
  const {placeOf, prompt} = request
  const settings = config.settings.values
  if (prompt.trim() === '') {
    throw new OmaError('invalid_input', 'The prompt is empty.', 'Say what the agent should do.').at(placeOf?.('task'))
  }
  const {vendor, model, note} = locateErrors(options.vendor ? undefined : placeOf?.('vendor'), () =>
    chooseVendor(registry, agent, options.vendor ?? request.vendor),
  )
  const asked = {flag: options.access, task: request.access, config: settings.access}
  const workspace = await chooseWorkspace(config, agent.name, request.workspace).catch((error: unknown) => {
    throw error instanceof OmaError ? error.at(placeOf?.('workspace')) : error
  })
  const {resumes} = request
  const persona = resumes ? {text: agent.prompt, notes: []} : planning.personaOf(agent)
  const capabilities = capabilitiesOf(agent)
  const task: PlannedTask = {
    id: request.id ?? null,
    needs,
    agent: {name: agent.name, tools: capabilities.tools},
    persona: persona.text,
    prompt,
    vendor,
    model,
    access: locateErrors(placeOf?.('access'), () => chooseAccess(asked, capabilities, vendor)),
    workspace: workspace.path,
    workspaceReason: workspace.reason,
    timeoutMs:
      options.timeoutMs ??
      request.timeoutMs ??
      settings.timeout ??
      config.vendorSettings.values.execution?.timeout ??
      0,
    idleTimeoutMs: options.idleTimeoutMs ?? request.idleTimeoutMs ?? settings.idle_timeout ?? DEFAULT_IDLE_TIMEOUT_MS,
    notes: [...(request.notes ?? []), ...(note ? [note] : []), ...persona.notes],
    resumedFrom: resumes?.run ?? null,
    conversation: resumes ? {...resumes.conversation, ...(resumes.vendor !== vendor.name && {thread: null})} : null,
  }
  task.notes.push(...locateErrors(placeOf?.('task'), () => commandLineOf(task, '')).notes)
  return task
}

function refuseExcess(requests: TaskRequest[]): void {
  if (requests.length > MAX_TASKS) {
    throw new OmaError(
      'limit',
      `${requests.length} tasks are more than the limit of ${MAX_TASKS}.`,
      'Split them into several plans.',
    )
  }
  if (inheritedMarkers().length >= MAX_NESTING) {
    throw new OmaError(
      'limit',
      `Agents that start agents are already nested ${MAX_NESTING} deep, which is the limit.`,
      'Do this task yourself instead of handing it on.',
    )
  }
}
