import {OmaError} from '../base/errors.js'
import {shortPath} from '../base/paths.js'
import type {Rival} from '../project-commands/pack/rivals.js'
import {askYesNo} from './ask.js'

/** Points the rivals out, and asks whether to go on where there is someone to ask. */
export async function pointOutRivals(rivals: Rival[], notify: (line: string) => void, ask: boolean): Promise<void> {
  if (rivals.length === 0) return
  notify('Other harnesses may give your vendors clashing instructions. oma leaves them alone:')
  for (const {name, path} of rivals) notify(`  ${name} (${shortPath(path)})`)
  if (ask && !(await askYesNo('Go on?', true))) throw new OmaError('cancelled', 'Cancelled.', 'Nothing was changed.')
}
