import MiniSearch from 'minisearch'
import {sum} from '../../base/lists.js'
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

const FIELD_BOOSTS = {name: 1.2, summary: 1, examples: 0.15}
const PROACTIVE_BOOST = 1.3
/** "Review this" is for code-reviewer before typescript-reviewer, half of whose name was not asked for. */
const WHOLE_NAME_BOOST = 1.25
/** A long request says what it wants at its ends. Between them is pasted material, which matches everybody. */
const END_LENGTH = 600
const FIRST_SENTENCE = /^.*?(?:[.:!?]\s|[。：！？\n]|$)/s

/** A match is real if it has so many shared words, and they are such a share of what the request says. */
const REAL_MATCHES = [
  {words: 0.75, share: 0.3},
  {words: 1.5, share: 0.12},
  {words: 4, share: 0},
]

/** The agents that really match, best first. Equal scores keep the order of `agents`. */
export function rankAgents(request: string, agents: Routable[]): RankedAgent[] {
  const ends = endsOf(request.trim())
  const terms = distinctTermsOf(ends)
  const openingTerms = distinctTermsOf(FIRST_SENTENCE.exec(ends)?.[0] ?? '')
  const documents = agents.map(({name, description}, id) => ({id, name, ...readDescription(description)}))
  const index = new MiniSearch({
    fields: Object.keys(FIELD_BOOSTS),
    // Sample dialogue repeats itself, which says nothing about the agent.
    tokenize: (text, field) => (field === 'examples' ? distinctTermsOf(text) : termsOf(text)).map(({key}) => key),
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

  return documents
    .flatMap(({id, name, proactive}) => {
      const hits = hitsById[id] ?? []
      if (!isRealMatch(hits, terms) && !isRealMatch(hits, openingTerms)) return []
      const boost = (proactive ? PROACTIVE_BOOST : 1) * (coversName(hits, name) ? WHOLE_NAME_BOOST : 1)
      const score = sum(hits.map((hit) => hit.score)) * boost
      return [{agent: name, score, proactive, matched: hits.map(({term}) => term.word)}]
    })
    .sort((a, b) => b.score - a.score)
}

function endsOf(text: string): string {
  return text.length > 2 * END_LENGTH ? `${text.slice(0, END_LENGTH)}\n${text.slice(-END_LENGTH)}` : text
}

function distinctTermsOf(text: string): Term[] {
  return [...new Map(termsOf(text).map((term) => [term.key, term])).values()]
}

function coversName(hits: Hit[], name: string): boolean {
  const subjects = termsOf(name).filter(({weight}) => weight > GENERIC_WEIGHT)
  return subjects.length > 0 && subjects.every(({key}) => hits.some(({term}) => term.key === key))
}

function isRealMatch(hits: Hit[], terms: Term[]): boolean {
  const keys = new Set(terms.map(({key}) => key))
  const evidence = sum(hits.filter(({term}) => keys.has(term.key)).map(evidenceOf))
  const said = sum(terms.map(({weight}) => weight))
  return REAL_MATCHES.some(({words, share}) => evidence >= words && evidence >= share * said)
}

/** Counted in words rather than by score, which depends on how many agents there are. */
function evidenceOf({term, fields}: Hit): number {
  if (term.weight === GENERIC_WEIGHT) return 0
  if (fields.includes('name')) return term.weight * 1.5
  return fields.includes('summary') ? term.weight : term.weight * 0.35
}
