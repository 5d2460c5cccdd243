import {Lexer} from 'yaml'
import {OmaError} from '../base/errors.js'
import {MAX_TASKS} from './request.js'

/** Well past the limit, since a merge key can give one entry a second "task". The plan makes the exact count. */
const MAX_TASK_KEYS = 2 * MAX_TASKS

/** Parsing 8 MB of short tasks takes many seconds, so a list that is far too long is refused from its first tokens. */
export function refuseHugeList(path: string, source: string): void {
  if ((source.match(/task["']?:/gi)?.length ?? 0) <= MAX_TASK_KEYS) return
  // A prompt can hold that text too. Only the lexer tells it from a key.
  let keys = 0
  let previous = ''
  for (const token of new Lexer().lex(source)) {
    if (token === ':' && /^["']?task["']?$/i.test(previous)) keys += 1
    if (keys > MAX_TASK_KEYS)
      throw new OmaError(
        'limit',
        `${path} has more tasks than the limit of ${MAX_TASKS}.`,
        'Split them into several plans.',
      )
    previous = token
  }
}
