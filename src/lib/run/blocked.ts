import {oneLine} from '../base/text.js'
import type {Outcome} from '../store/record.js'

// An agent with no honest way to finish tends to find a dishonest one, so it is given a way to stop and ask.

/** Added to every agent's system prompt. */
export const BLOCKED_RULE =
  'If you cannot finish without a decision, a permission or a fact that only the user has, or if the task and its tests contradict each other, do not work around that. End your answer with the line "BLOCKED: <what you need>", and the user will reply. Otherwise leave that line out.'

const MAX_MESSAGE = 2000
/** The word, under any Markdown for a heading, a list, a quotation or emphasis. */
const MARKER = /^[\s\uFEFF#>*_`+-]*BLOCKED[*_`]*\s?[:：](.*)$/s
const FENCE = /^\s*(?:```|~~~)\w*\s*$/
/** What an agent writes when it takes the line for a field of its report. */
const NO_NEED = /^(?:(?:none|nothing|no|n\/a|false|not blocked|<what you need>)[.!]?|-)$/i

/** What the agent needs, when its answer ends with that. */
export function needIn(answer: string): string | undefined {
  const all = answer.split(/\r\n?|\n/).filter((line) => line.trim() !== '')
  const isFenced = [all.at(-3), all.at(-1)].every((line) => FENCE.test(line ?? ''))
  const [previous = '', last = ''] = ['', '', ...(isFenced ? all.slice(0, -1) : all)].slice(-2)
  // The word can stand as a heading, with the need below it.
  const need = needOn(last) ?? (needOn(previous) === '' ? last.trim() : undefined)
  if (need === undefined || NO_NEED.test(need)) return undefined
  return oneLine(need, MAX_MESSAGE) || 'The agent did not say what it needs.'
}

/** A turn that completed with such an answer has not finished its task. */
export function blockedOutcome(outcome: Outcome): Outcome | undefined {
  const message = outcome.status === 'completed' ? needIn(outcome.answer ?? '') : undefined
  return message === undefined ? undefined : {...outcome, status: 'failed', reason: 'blocked', message}
}

function needOn(line: string): string | undefined {
  const rest = MARKER.exec(line)?.[1]?.trim()
  if (rest === undefined) return undefined
  const opening = /[*_`]*(?=BLOCKED)/.exec(line)?.[0] ?? ''
  const closing = [...opening].reverse().join('')
  if (closing === '' || line.includes(`${opening}BLOCKED${closing}`)) return rest
  if (rest.startsWith(closing)) return rest.slice(closing.length).trim()
  return rest.endsWith(closing) ? rest.slice(0, -closing.length).trim() : rest
}
