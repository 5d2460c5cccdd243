import {EXIT} from '../base/errors.js'
import {printable} from '../base/text.js'
import {isFinished, overallStatus, type Run, type RunRecord, toRun} from '../store/record.js'
import {type SessionReport, selectRuns} from '../store/select.js'
import type {RunStore} from '../store/store.js'
import {waitForRuns} from '../supervisor/wait.js'
import {showProgress} from '../views/progress.js'
import {planSummary, runSummary} from '../views/summary.js'
import type {Reply} from './base-command.js'

/** The answer on stdout, all else on stderr. */
export function runReply(record: RunRecord): Reply {
  return {
    data: toRun(record),
    text: () => printable(record.answer ?? ''),
    aside: (paint) => runSummary(record, paint),
    exitCode: exitCodeOf([record]),
  }
}

export function planReply(report: SessionReport): Reply {
  return {
    data: report,
    async text(paint, width) {
      const {renderRunTable} = await import('../views/run-table.js')
      const table = renderRunTable(report.runs, paint, {label: 'task', width})
      return `${table}\n\n${planSummary(report.runs, paint)}`
    },
    exitCode: exitCodeOf(report.runs),
  }
}

/** What a chain is for is its last answer. */
export function chainReply(report: SessionReport): Reply {
  const reply = planReply(report)
  return {...reply, text: () => printable(report.runs.at(-1)?.answer ?? ''), aside: reply.text}
}

export async function waitWithProgress(
  store: RunStore,
  records: RunRecord[],
  timeoutMs?: number,
): Promise<RunRecord[]> {
  if (records.every(isFinished)) return records
  let current = records
  const progress = await showProgress(() => current)
  const onUpdate = (runs: RunRecord[]): void => {
    current = runs
    for (const run of runs) progress.changed(run)
  }
  return waitForRuns(store, records, {timeoutMs, onUpdate}).finally(progress.close)
}

/** Also waits for the runs that join a session meanwhile. */
export async function waitForTarget(store: RunStore, target: string, timeoutMs?: number): Promise<RunRecord[]> {
  const deadline = Date.now() + (timeoutMs || Infinity)
  let runs: RunRecord[] = selectRuns(store, target)
  for (;;) {
    runs = await waitWithProgress(store, runs, Math.max(1, deadline - Date.now()))
    const known = new Set(runs.map(({id}) => id))
    const joined = runs[0]?.session === target ? store.runsOf(target).filter(({id}) => !known.has(id)) : []
    runs = [...runs, ...joined]
    if (joined.length === 0 || Date.now() >= deadline) return runs
  }
}

function exitCodeOf(runs: Run[]): number {
  if (!runs.every(isFinished)) return EXIT.stillRunning
  return overallStatus(runs) === 'completed' ? EXIT.done : EXIT.failed
}
