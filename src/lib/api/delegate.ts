import {Catalogue} from '../agents/catalogue.js'
import {type Agent, bareAgent} from '../agents/definition.js'
import {type Routing, routeRequest} from '../agents/routing/route.js'
import type {Problem} from '../agents/sources.js'
import {OmaError} from '../base/errors.js'
import {slugOf} from '../base/slug.js'
import {oneLine} from '../base/text.js'
import type {PlanOptions} from '../plan/make-plan.js'
import type {Project} from '../project/project.js'
import {WITHOUT_CHECKS} from '../project/task-settings.js'
import {forStep} from '../tasks/prompts.js'
import type {TaskRequest} from '../tasks/request.js'
import {previewPlan, startPlan} from './start.js'

const ROUTER = bareAgent({
  name: 'router',
  prompt: 'You pick the agent best suited to a request. You do not carry the request out. Answer with the name alone.',
  tools: [],
})
const ROUTER_TIMEOUT_MS = 60_000

export interface Delegation extends Routing {
  /** Why this agent, for the user. */
  reason: string
  /** Files that could not be read, and so were not ranked. */
  problems: Problem[]
}

/** Picks the agent for a request. Only a close call goes to a model, and never on a dry run. */
export async function chooseAgent(
  project: Project,
  request: string,
  options: Pick<PlanOptions, 'agents' | 'vendor' | 'dryRun'> & {signal?: AbortSignal},
): Promise<Delegation> {
  const catalogue = new Catalogue(project, options.agents)
  const {agents, blocked, problems} = catalogue.list()
  // A request that names a broken agent must get that agent's error, not another agent.
  const routing = {...routeRequest(request, [...agents, ...blocked.map((name) => ({name, description: ''}))]), problems}
  const reasons = {
    named: `the request names ${routing.followedBy.length > 0 ? 'them' : 'it'}`,
    ranked: 'its description fits best',
    none: 'no description fits',
    close: `it leads a close call among ${routing.contenders.join(', ')}`,
  }
  const byRank = {...routing, reason: reasons[routing.how]}
  if (routing.how !== 'close') return byRank
  if (options.dryRun) return {...byRank, reason: `${byRank.reason}, which a real run puts to the model`}

  const contenders = agents
    .filter(({name}) => routing.contenders.includes(name))
    .sort((a, b) => routing.contenders.indexOf(a.name) - routing.contenders.indexOf(b.name))
  if (contenders.length < 2) return byRank
  const answer = await askModel(project, request, contenders, options)
  const picked = pickFrom(answer, contenders)
  if (!picked) return {...byRank, reason: `${byRank.reason}, and the model gave no choice`}
  return {...routing, agent: picked.name, reason: `the model chose it among ${routing.contenders.join(', ')}`}
}

/** The task for the chosen agent, or a chain when the request names several in turn. */
export function delegatedTasks({agent, followedBy}: Routing, task: Omit<TaskRequest, 'agent'>): TaskRequest[] {
  if (followedBy.length === 0) return [{...task, agent}]
  return [agent, ...followedBy].map((name, step, agents) => ({
    ...task,
    agent: name,
    prompt: forStep(task.prompt, agents, step),
    needs: step > 0 ? [step - 1] : [],
    isUnchecked: step < agents.length - 1,
  }))
}

async function askModel(
  project: Project,
  request: string,
  contenders: Agent[],
  {vendor, signal}: {vendor?: string; signal?: AbortSignal},
): Promise<string> {
  const list = contenders.map(({name, description}) => `- ${name}: ${oneLine(description, 1000)}`).join('\n')
  const prompt = `Which of these agents should take the request?\n\n${list}\n\nThe request:\n\n${oneLine(request, 4000)}`
  // The request goes to the vendor that would get it anyway, and to no other.
  const task = {
    agent: ROUTER,
    prompt,
    workspace: './',
    access: 'read-only' as const,
    settings: {...WITHOUT_CHECKS, timeoutMs: ROUTER_TIMEOUT_MS},
  }
  try {
    const [leader] = (await previewPlan(project, [{agent: contenders[0] as Agent, prompt}], {vendor})).runs
    const options = {vendor, signal, session: null, sessionPrefix: 'routing'}
    const {records, done} = await startPlan(project, [{...task, vendor: leader?.vendor}], options)
    await done
    if (signal?.aborted)
      throw new OmaError('cancelled', 'Stopped while the agent was being chosen.', 'No work was started.')
    const [run] = records()
    return (run?.status === 'completed' && run.answer) || ''
  } catch (error) {
    if (error instanceof OmaError && error.code === 'unsupported') return ''
    throw error
  }
}

/** The name that comes first in the answer; of two at one place, the longer. */
function pickFrom(answer: string, contenders: Agent[]): Agent | undefined {
  const words = `-${answer.split(/\s+/).map(slugOf).join('-')}-`
  return contenders
    .map((agent) => ({agent, at: words.indexOf(`-${slugOf(agent.name)}-`)}))
    .filter(({at}) => at >= 0)
    .sort((a, b) => a.at - b.at || b.agent.name.length - a.agent.name.length)[0]?.agent
}
