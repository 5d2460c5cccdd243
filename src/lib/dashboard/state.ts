import {sum} from '../base/lists.js'
import {oneLine} from '../base/text.js'
import {overallStatus, type Run, STATUSES, type Status} from '../store/run.js'
import {grouped} from '../views/figures.js'
import {totalsOf} from '../views/run-facts.js'

// What both dashboards show. The page is built from this file too, so it imports nothing of Node.

/** A run for lists: its texts are cut to one line, and its checks have no output. */
export interface ListedRun extends Run {
  /** Grows with the transcript, which tells a reader when to fetch more. */
  transcriptBytes: number
}

export interface SessionState {
  id: string
  status: Status
  /** When a run was last added. */
  createdAt: string
  /** More than `runs` holds when the session is large. */
  runCount: number
  /** Of all runs, listed or not. While a large session is being read, they add up to less than `runCount`. */
  counts: Partial<Record<Status, number>>
  /** Tokens, cost and changes of the runs in `counts`. */
  totals: string[]
  /** Oldest first. */
  runs: ListedRun[]
}

export interface Snapshot {
  /** Those at work first, then the newest. */
  sessions: SessionState[]
  /** All that the store has. */
  sessionCount: number
  /** Why the store cannot be read just now. */
  problem: string | null
}

/** A message to the page. Of the sessions in `order`, only those that changed are sent. */
export interface Update extends Snapshot {
  project: string
  order: string[]
}

export const MAX_LISTED_RUNS = 200

export function sessionStateOf(id: string, known: ListedRun[], runCount: number): SessionState | undefined {
  const newest = known.at(-1)
  if (!newest) return undefined
  const status = overallStatus(known) ?? newest.status
  const listed = new Set(mostTelling(known.toReversed()))
  const runs = known.filter((run) => listed.has(run))
  const counts: SessionState['counts'] = {}
  for (const run of known) counts[run.status] = (counts[run.status] ?? 0) + 1
  return {id, status, createdAt: newest.createdAt, runCount, counts, totals: totalsOf(known), runs}
}

/** What is at work, then what went wrong, then the latest results, then what starts next. */
function mostTelling(newestFirst: ListedRun[]): ListedRun[] {
  const queued = newestFirst.filter(({status}) => status === 'queued').reverse()
  const others = newestFirst
    .filter(({status}) => status !== 'queued')
    .sort((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status))
  return [...others, ...queued].slice(0, MAX_LISTED_RUNS)
}

export function abridge(run: Run, transcriptBytes: number): ListedRun {
  const short = (text: string | null): string | null => text && oneLine(text)
  // The copy lets go of the whole texts, which slices of them would keep in memory.
  return structuredClone({
    ...run,
    answer: short(run.answer?.trimStart().split('\n', 1)[0] ?? null),
    message: short(run.message),
    activity: short(run.activity),
    checks: run.checks.map(({output: _output, ...check}) => ({
      ...check,
      message: oneLine(check.message),
      findings: [],
    })),
    changedTests: run.changedTests.slice(0, 3),
    refusals: run.refusals.slice(0, 3).map(({tool, detail}) => ({tool, detail: oneLine(detail)})),
    notes: run.notes.slice(0, 3).map((note) => oneLine(note)),
    transcriptBytes,
  })
}

export function countOf(sessions: SessionState[], status: Status): number {
  return sum(sessions.map(({counts}) => counts[status] ?? 0))
}

/** Such as "2 running, 1 failed". */
export function tallyOf(sessions: SessionState[]): string {
  return STATUSES.map((status) => ({status, count: countOf(sessions, status)}))
    .filter(({count}) => count > 0)
    .map(({status, count}) => `${grouped(count)} ${status}`)
    .join(', ')
}

/** What stands beside a session's name. */
export function summaryOf(session: SessionState): string[] {
  const {counts, runCount, runs, totals} = session
  const counted = sum(Object.values(counts))
  const figures = [tallyOf([session]), ...totals]
  if (counted < runCount) return [`counted ${grouped(counted)} of ${grouped(runCount)} runs so far`, ...figures]
  return runs.length < runCount ? [...figures, `${runs.length} of ${grouped(runCount)} runs listed`] : figures
}
