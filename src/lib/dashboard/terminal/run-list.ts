import {plural} from '../../base/text.js'
import {NO_RUNS} from '../../views/run-facts.js'
import {renderRunTable} from '../../views/run-table.js'
import type {Paint} from '../../views/style.js'
import {fitLine} from '../../views/table.js'
import {type ListedRun, type SessionState, type Snapshot, summaryOf, tallyOf} from '../state.js'
import type {Size} from './screen.js'

type Row = SessionState | ListedRun

const MARK_WIDTH = 2

/** The sessions with their runs, of which one is selected. The selection stays on its run as the list changes. */
export class RunList {
  private snapshot: Snapshot
  private selectedId: string | undefined
  private top = 0

  constructor(snapshot: Snapshot) {
    this.snapshot = snapshot
  }

  get runs(): ListedRun[] {
    return this.snapshot.sessions.flatMap(({runs}) => runs)
  }

  /** The tally is of the sessions in the list, so it comes with the number of the others. */
  get summary(): string[] {
    return [tallyOf(this.snapshot.sessions), ...olderOf(this.snapshot)]
  }

  get selected(): ListedRun | undefined {
    const {runs} = this
    const run = runs.find(({id}) => id === this.selectedId) ?? runs.find(({status}) => status === 'running') ?? runs[0]
    this.selectedId = run?.id
    return run
  }

  show(snapshot: Snapshot): void {
    this.snapshot = snapshot
  }

  move(steps: number): void {
    const {runs, selected} = this
    if (selected) this.selectedId = runs[Math.max(0, Math.min(runs.length - 1, runs.indexOf(selected) + steps))]?.id
  }

  render(paint: Paint, {width, height}: Size): string[] {
    const {selected} = this
    const rows = rowsOf(this.snapshot)
    const room = Math.max(1, height - 1)
    const index = selected ? rows.indexOf(selected) : 0
    // The row above stays in view, which for a session's first run is its heading.
    this.top = Math.max(0, index - room + 1, Math.min(this.top, index - 1, rows.length - room))
    return renderRows(this.snapshot, rows.slice(this.top, this.top + room), paint, width, selected)
  }
}

/** The whole list, for printing once. */
export function renderSessions(snapshot: Snapshot, paint: Paint, width: number): string {
  const rest = olderOf(snapshot).map((older) => paint('dim', `${older}; see oma run:list`))
  return [...renderRows(snapshot, rowsOf(snapshot), paint, width), ...rest].join('\n')
}

function rowsOf({sessions}: Snapshot): Row[] {
  return sessions.flatMap((session) => [session, ...session.runs])
}

function renderRows({problem}: Snapshot, rows: Row[], paint: Paint, width: number, selected?: ListedRun): string[] {
  if (rows.length === 0) return [fitLine(problem ?? NO_RUNS, width)]
  const runs = rows.filter((row) => 'task' in row)
  const table = renderRunTable(runs, paint, {label: 'task', width: width - MARK_WIDTH, isDetailed: true})
  const [header, ...lines] = table.split('\n')
  const renderRow = (row: Row): string =>
    'task' in row
      ? `${row === selected ? paint('cyan', '❯') : ' '} ${lines.shift()}`
      : paint('bold', fitLine([row.id, ...summaryOf(row)].join(' · '), width))
  return [`  ${header}`, ...rows.map(renderRow)]
}

function olderOf({sessionCount, sessions}: Snapshot): string[] {
  return sessionCount > sessions.length ? [`+${plural(sessionCount - sessions.length, 'older session')}`] : []
}
