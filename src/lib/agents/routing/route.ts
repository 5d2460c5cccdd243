import {OmaError} from '../../base/errors.js'
import {slugOf} from '../../base/slug.js'
import {didYouMean} from '../../base/suggest.js'
import {findMentions} from './mentions.js'
import {type RankedAgent, type Routable, rankAgents} from './rank.js'

export type {Routable}

export interface Routing {
  /** The choice; for `close` the best guess. */
  agent: string
  /** The agents that the request names for its later steps, in order. */
  followedBy: string[]
  how: 'named' | 'ranked' | 'close' | 'none'
  /** Best first, and only agents that match. */
  ranking: RankedAgent[]
  /** For `close`, the agents to put to a model. */
  contenders: string[]
}

const FALLBACK = 'general-purpose'
const MAX_RANKING = 10
const MAX_CONTENDERS = 5
/** An agent with this share of the best score is too near to be ruled out by words alone. */
const CLOSE_SHARE = 0.8

/** Picks the agent for a request. `agents` come highest precedence first, which settles ties. */
export function routeRequest(request: string, agents: Routable[]): Routing {
  const names = agents.map(({name}) => name)
  const mentions = findMentions(request, [...names, FALLBACK])
  const [named, ...later] = mentions.filter(({refused}) => !refused)
  // In doubt one agent gets the whole request, since a chain would start agents unasked or leave a step to nobody.
  const steps = later.every(({isNextStep}) => isNextStep) ? later : []
  const unknown = [named, ...steps].find((mention) => mention?.exists === false)
  if (unknown) throw noSuchAgent(unknown.name, names)

  const refusedNames = new Set(mentions.filter(({refused}) => refused).map(({name}) => name))
  const candidates = agents.filter(({name}) => slugOf(name) !== FALLBACK && !refusedNames.has(name))
  const matches = rankAgents(request, candidates).slice(0, MAX_RANKING)
  const ranking = matches.map((match) => ({...match, score: Number(match.score.toPrecision(3))}))
  const chosen = {followedBy: steps.map(({name}) => name), ranking, contenders: []}
  if (named) return {agent: named.name, how: 'named', ...chosen}
  const [best] = matches
  if (!best) return {agent: FALLBACK, how: 'none', ...chosen}
  const near = matches.filter(({score}) => score >= best.score * CLOSE_SHARE).slice(0, MAX_CONTENDERS)
  if (near.length === 1) return {agent: best.agent, how: 'ranked', ...chosen}
  return {agent: best.agent, how: 'close', ...chosen, contenders: near.map(({agent}) => agent)}
}

function noSuchAgent(typed: string, names: string[]): OmaError {
  // "debugger" is too far from "debug" to count as a slip, but it starts with it.
  const start = names.find((name) => name.length > 3 && typed.startsWith(name.toLowerCase()))
  const suggestion = didYouMean(typed, names) || (start ? didYouMean(start, [start]) : '')
  return new OmaError(
    'not_found',
    `There is no agent named "${typed}".`,
    `${suggestion}See them all with: oma agent:list`,
  )
}
