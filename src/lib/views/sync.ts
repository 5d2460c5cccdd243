import {shortPath} from '../base/paths.js'
import {printable} from '../base/text.js'
import type {Action} from '../project-commands/sync/reconcile.js'
import {isChange} from '../project-commands/sync/reconcile.js'
import type {SyncReport} from '../project-commands/sync/sync.js'
import {renderProblems} from './agents.js'
import {paragraphs, shortened} from './layout.js'
import type {Paint} from './style.js'
import {renderTable} from './table.js'

const ACTIONS: Action[] = ['created', 'updated', 'removed', 'unchanged', 'native', 'kept']

export function renderSync(report: SyncReport, paint: Paint): string {
  const {files, notes, consent, problems, written} = report
  const vendors = [...new Set(files.map(({vendor}) => vendor))]
  const count = (vendor: string, action: Action): number =>
    files.filter((file) => file.vendor === vendor && file.action === action).length
  const columns = ['VENDOR', ...ACTIONS.map((action) => ({title: action.toUpperCase(), alignRight: true}))]
  const rows = vendors.map((vendor) => [vendor, ...ACTIONS.map((action) => String(count(vendor, action) || '-'))])
  const changed = files.filter(isChange)
  const section = (title: string, lines: string[]): string => {
    const shown = shortened(lines)
    return lines.length > 0 ? [paint('bold', title), ...shown.map((line) => `  ${printable(line)}`)].join('\n') : ''
  }
  const some = (names: string[]): string =>
    names.length > 3 ? `${names.slice(0, 3).join(', ')} and ${names.length - 3} more` : names.join(', ')

  return paragraphs(
    files.length > 0
      ? renderTable(columns, rows, paint)
      : 'There are no agents to sync. Make one with: oma agent:create',
    written
      ? ''
      : section(
          'Would be:',
          changed.map(({action, path}) => `${action} ${shortPath(path)}`),
        ),
    section(
      'Kept as they are; delete one to have it written:',
      files.flatMap(({path, reason}) => (reason ? `${shortPath(path)}: ${reason}` : [])),
    ),
    section(
      'What a vendor cannot express:',
      notes.map(({vendor, agents, message}) => `${vendor}, for ${some(agents)}: ${message}`),
    ),
    section(
      'You still have to allow them:',
      consent.map(({vendor, message}) => `${vendor}: ${message}`),
    ),
    renderProblems(problems, paint),
    !written && changed.length > 0 ? 'Nothing was written. Run "oma agent:sync" to bring them up to date.' : '',
  )
}
