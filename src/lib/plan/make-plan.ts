import {Catalogue} from '../agents/catalogue.js'
import type {Agent} from '../agents/definition.js'
import {personaOf} from '../agents/persona.js'
import {currentEnv} from '../base/environment.js'
import {locateErrors, OmaError} from '../base/errors.js'
import {distinctBy} from '../base/lists.js'
import {memoize} from '../base/memoize.js'
import {slugOf} from '../base/slug.js'
import {inheritedMarkers} from '../process/tree.js'
import {MAX_CONCURRENCY} from '../project/config.js'
import type {Project} from '../project/project.js'
import type {Executor} from '../remote/contract.js'
import {checkSessionId} from '../store/names.js'
import {resolveNeeds} from '../tasks/graph.js'
import {MAX_TASKS, type TaskRequest} from '../tasks/request.js'
import {missingProgramError, VendorRegistry} from '../vendors/registry.js'
import {decideIsolation} from './isolation.js'
import {type Plan, type PlannedTask, vendorsOf} from './plan.js'
import {type Planning, planTask, type TaskOptions} from './plan-task.js'

const DEFAULT_CONCURRENCY = 8
/** An agent may run oma, and so may its agents; deeper than this is a loop. */
const MAX_NESTING = 3

/** What the command line says. It wins over the tasks and the config. */
export interface PlanOptions extends TaskOptions {
  session?: string
  /** What a new session is named after. Default: `session`. */
  sessionPrefix?: 'parallel'
  concurrency?: number
  /** The value of `--agents`. */
  agents?: string
  /** A missing program is then a note, so that a plan can be looked at on any machine. */
  dryRun?: boolean
}

/** Looks everything up and refuses what cannot work, before anything is written or started. */
export async function makePlan(project: Project, requests: TaskRequest[], options: PlanOptions): Promise<Plan> {
  refuseExcess(requests)
  const sessionId = options.session ?? (currentEnv().OMA_SESSION_ID || undefined)
  const session =
    sessionId === undefined ? {prefix: options.sessionPrefix ?? 'session'} : {id: checkSessionId(sessionId)}
  const {root} = project
  const registry = await VendorRegistry.load(project)
  const config = registry.config.settings.values
  const planning: Planning = {
    registry,
    options,
    personaOf: memoize((agent: Agent) => personaOf(agent, root, config.language)),
  }

  const catalogue = new Catalogue(project, options.agents)
  const agents = requests.map(({agent, placeOf}) =>
    typeof agent === 'string' ? locateErrors(placeOf?.('agent'), () => catalogue.named(agent)) : agent,
  )
  const stems = agents.map(({name}) => slugOf(name))
  const needs = resolveNeeds(requests, stems)
  const tasks: PlannedTask[] = []
  for (const [position, request] of requests.entries()) {
    tasks.push(await planTask(planning, request, agents[position] as Agent, needs[position] as number[]))
  }
  // Workers have their own limits, and the config's is meant for this machine.
  const isRemote = tasks.every(({settings}) => settings.executor)
  const concurrency = options.concurrency ?? (isRemote ? MAX_CONCURRENCY : (config.concurrency ?? DEFAULT_CONCURRENCY))
  await decideIsolation(tasks, concurrency, (position) => requests[position]?.placeOf?.('isolation'))

  // Last, because a mistake in the tasks is the same on every machine and so the more useful thing to hear of.
  for (const [position, task] of tasks.entries()) {
    if (task.vendor.program) continue
    const error = missingProgramError(task.vendor)
    if (!options.dryRun) throw error.at(requests[position]?.placeOf?.('vendor'))
    task.notes.push(`${error.message} ${error.hint.split('\n')[0]}`)
  }
  for (const [executor, own] of await bindExecutors(project, tasks)) {
    if (!options.dryRun) await executor.check(distinctBy(own.map(vendorsOf), String))
  }
  return {root, session, concurrency, tasks}
}

/** Gives each task that names an executor its executor, and returns the tasks of each. */
export async function bindExecutors(project: Project, tasks: PlannedTask[]): Promise<Map<Executor, PlannedTask[]>> {
  const bound = new Map<Executor, PlannedTask[]>()
  for (const name of new Set(tasks.flatMap(({settings}) => settings.executor ?? []))) {
    const executor = await project.plugins.executor(name)
    const own = tasks.filter(({settings}) => settings.executor === name)
    for (const task of own) task.executor = executor
    bound.set(executor, own)
  }
  return bound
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
