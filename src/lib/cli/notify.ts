import {printable} from '../base/text.js'
import {painterFor} from '../views/style.js'

/** On stderr, in JSON mode too. */
export function notify(message: string): void {
  process.stderr.write(`${painterFor(process.stderr)('yellow', printable(message))}\n`)
}
