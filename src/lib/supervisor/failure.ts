import {messageOf, OmaError} from '../base/errors.js'
import type {Outcome} from '../store/record.js'

/** The outcome of a run that oma itself could not go on with. */
export function failureFrom(error: unknown): Outcome {
  if (!(error instanceof OmaError)) return {status: 'failed', reason: null, message: messageOf(error)}
  const reason = error.code === 'conflict' || error.code === 'budget' ? error.code : null
  return {status: 'failed', reason, message: `${error.message} ${error.hint}`}
}
