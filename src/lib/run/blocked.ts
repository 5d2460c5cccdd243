import {needIn} from '../answers/need.js'
import type {Outcome} from '../store/record.js'

// An agent with no honest way to finish tends to find a dishonest one, so it is given a way to stop and ask.

/** Added to every agent's system prompt. */
export const BLOCKED_RULE =
  'If you cannot finish without a decision, a permission or a fact that only the user has, or if the task and its tests contradict each other, do not work around that. End your answer with the line "BLOCKED: <what you need>", and the user will reply. Otherwise leave that line out.'

/** A turn that completed with such an answer has not finished its task. */
export function blockedOutcome(outcome: Outcome): Outcome | undefined {
  const message = outcome.status === 'completed' ? needIn(outcome.answer ?? '') : undefined
  return message === undefined ? undefined : {...outcome, status: 'failed', reason: 'blocked', message}
}
