import {type Run, STATUSES} from '../runs/record.js'
import {detailOf, stateOf, timeOf, tokensOf} from './run-facts.js'
import {type Paint, STATUS_LOOK} from './style.js'
import {type Cell, renderTable} from './table.js'

export interface RunTableOptions {
  /** `id` for runs of several sessions. */
  label: 'task' | 'id'
  width?: number
  /** In lines. Past it, the runs that matter least are left out. */
  height?: number
}

export function renderRunTable(runs: Run[], paint: Paint, {label, width, height = Infinity}: RunTableOptions): string {
  const shown = runs.length < height ? runs : mostImportant(runs, Math.max(1, height - 2))
  const rows = shown.map((run): Cell[] => {
    const {mark, style} = STATUS_LOOK[run.status]
    return [
      run[label],
      {text: `${mark} ${stateOf(run)}`, style},
      run.vendor,
      timeOf(run),
      tokensOf([run]),
      detailOf(run),
    ]
  })
  const columns = [
    {title: label === 'id' ? 'RUN' : 'TASK'},
    {title: 'STATE'},
    {title: 'VENDOR', optional: true},
    {title: 'TIME', alignRight: true},
    {title: 'TOKENS', alignRight: true, optional: true},
    {title: 'ACTIVITY'},
  ]
  const table = renderTable(columns, rows, paint, width)
  return shown === runs ? table : `${table}\n${paint('dim', `+${runs.length - shown.length} more`)}`
}

function mostImportant(runs: Run[], count: number): Run[] {
  const rank = ({status}: Run): number => STATUSES.indexOf(status === 'queued' ? 'skipped' : status)
  const kept = new Set(runs.toSorted((a, b) => rank(a) - rank(b)).slice(0, count))
  return runs.filter((run) => kept.has(run))
}
