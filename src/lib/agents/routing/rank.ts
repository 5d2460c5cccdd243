import MiniSearch from 'minisearch'
import {readDescription} from './description.js'
import {GENERIC_WEIGHT, type Term, termsOf} from './terms.js'

export interface Routable {
  name: string
  description: string
}

export interface RankedAgent {
  agent: string
  score: number
  proactive: boolean
  /** The words of the request that the agent shares. */
  matched: string[]
}

interface Hit {
  term: Term
  score: number
  fields: string[]
}

const FIELD_BOOSTS = {name: 1.2, summary: 1, examples: 0.25}
const PROACTIVE_BOOST = 1.3
/** A long request says what it wants at its ends. Between them is pasted material, which matches everybody. */
const END_LENGTH = 600
/** One shared word is enough only when it is this much of what the request says. */
const MIN_SHARE_OF_ONE_WORD = 0.25

/** The agents that really match, best first. Equal scores keep the order of `agents`. */
export function rankAgents(request: string, agents: Routable[]): RankedAgent[] {
  const ends =
    request.length > 2 * END_LENGTH ? `${request.slice(0, END_LENGTH)}\n${request.slice(-END_LENGTH)}` : request
  const terms = [...new Map(termsOf(ends).map((term) => [term.key, term])).values()]
  const documents = agents.map(({name, description}, id) => ({id, name, ...readDescription(description)}))
  const index = new MiniSearch({
    fields: Object.keys(FIELD_BOOSTS),
    tokenize: (text) => termsOf(text).map(({key}) => key),
    searchOptions: {boost: FIELD_BOOSTS, tokenize: (key) => [key]},
  })
  index.addAll(documents)

  // Term by term: a search for all at once multiplies by the number matched, which rewards long descriptions.
  const hitsById = documents.map((): Hit[] => [])
  for (const term of terms) {
    for (const {id, score, match} of index.search(term.key)) {
      hitsById[id]?.push({term, score: score * term.weight, fields: match[term.key] ?? []})
    }
  }

  const requestWeight = sum(terms.map(({weight}) => weight))
  return documents
    .flatMap(({id, name, proactive}) => {
      const hits = hitsById[id] ?? []
      if (!isRealMatch(hits, requestWeight)) return []
      const score = sum(hits.map((hit) => hit.score)) * (proactive ? PROACTIVE_BOOST : 1)
      return [{agent: name, score, proactive, matched: hits.map(({term}) => term.word)}]
    })
    .sort((a, b) => b.score - a.score)
}

function isRealMatch(hits: Hit[], requestWeight: number): boolean {
  const evidence = sum(hits.map(evidenceOf))
  return evidence >= 1.4 || (evidence >= 0.7 && evidence / requestWeight >= MIN_SHARE_OF_ONE_WORD)
}

/** Counted in words rather than by score, which depends on how many agents there are. */
function evidenceOf({term, fields}: Hit): number {
  if (term.weight === GENERIC_WEIGHT) return 0
  if (fields.includes('name')) return term.weight * 1.5
  return fields.includes('summary') ? term.weight : term.weight * 0.35
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0)
}
