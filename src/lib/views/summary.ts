import {formatDuration} from '../base/duration.js'
import {displayPath} from '../base/paths.js'
import {printable, shellWord} from '../base/text.js'
import {failsOnlyAsWeakened, isFinished, type Run, STATUSES, withoutResumed} from '../store/run.js'
import {nextLine} from './layout.js'
import {detailOf, stateOf, timeOf, totalsOf, vendorOf} from './run-facts.js'
import {type Paint, STATUS_LOOK} from './style.js'

/** More would bury the summary; the table and `run:list` have them all. */
const MAX_RUNS_EXPLAINED = 10

/** A run's state on one line. */
export function statusLine(run: Run, paint: Paint): string {
  const {mark, style} = STATUS_LOOK[run.status]
  const time = timeOf(run)
  const facts = isFinished(run)
    ? [time && ` in ${time}`, ...totalsOf([run]).map((total) => `, ${total}`)].join('')
    : ` on ${vendorOf(run)}${run.worker ? ` at ${run.worker}` : ''}${run.workspace === process.cwd() ? '' : ` in ${displayPath(run.workspace)}`}`
  return `${paint(style, mark)} ${printable(run.id)} ${paint(style, stateOf(run))}${printable(facts)}`
}

/** What follows a single run. */
export function runSummary(run: Run, paint: Paint): string {
  return `${runState(run, paint)}\n${nextStep([run], paint)}`
}

/** A run's state, and what went wrong. */
export function runState(run: Run, paint: Paint): string {
  const detail = run.status === 'running' ? [`  ${printable(detailOf(run))}`] : []
  return [statusLine(run, paint), ...detail, ...remarks(run).map(indent)].join('\n')
}

/** What follows the table of a plan. */
export function planSummary(runs: Run[], paint: Paint): string {
  const explained = runs
    .filter((run) => (run.branch || (run.status !== 'skipped' && run.status !== 'stopped')) && remarks(run).length > 0)
    .slice(0, MAX_RUNS_EXPLAINED)
    .map((run) => [`${paint('bold', printable(run.task))}:`, ...remarks(run).map(indent), ''].join('\n'))
  const counts = STATUSES.toReversed().flatMap((status) => {
    const count = runs.filter((run) => run.status === status).length
    return count > 0 ? [paint(STATUS_LOOK[status].style, `${count} ${status}`)] : []
  })
  const totals = [counts.join(', ') + spanOf(runs), ...totalsOf(runs)].join(', ')
  return [...explained, `${printable((runs[0] as Run).session)}: ${totals}`, nextStep(runs, paint)].join('\n')
}

function remarks(run: Run): string[] {
  return [
    // A conflict that has been merged since is no news.
    !(run.merged && run.reason === 'conflict') && run.message,
    run.reason && adviceFor(run),
    run.branch && `The work is on the branch ${run.branch}. See it with run:diff, and take it with run:merge.`,
    ...run.refusals.slice(0, 5).map(({tool, detail}) => `Refused: ${tool}${detail && ` (${detail})`}`),
    run.refusals.length > 5 && `Refused: ${run.refusals.length - 5} more calls`,
    ...run.notes.map((note) => `Note: ${note}`),
  ].filter((remark): remark is string => Boolean(remark))
}

function adviceFor(run: Run): string | undefined {
  const {reason, vendor} = run
  if (reason === 'check' && failsOnlyAsWeakened(run))
    return 'If the task calls for those changes, accept them: run:resume with --allow-test-changes.'
  const advice: Partial<Record<NonNullable<Run['reason']>, string>> = {
    auth: `Log in to ${vendor} or correct its API key, then try again.`,
    rate_limit: 'Try again later, or on another vendor with -m.',
    denied: `Check the agent's tools, and the permission settings of ${vendor}.`,
    check: 'Have it try again with run:resume, or allow more --repairs.',
    blocked: 'The agent is waiting for your answer, and its work so far is kept.',
    timeout: 'Allow more time with --timeout.',
    idle: 'If the task has long silent steps, raise --idle-timeout.',
  }
  return reason ? advice[reason] : undefined
}

function nextStep(runs: Run[], paint: Paint): string {
  const first = runs[0] as Run
  const unmerged = runs.findLast(({branch}) => branch)
  const broken = withoutResumed(runs).find(({status, startedAt}) => status !== 'completed' && startedAt)
  if (!runs.every(isFinished))
    return nextLine(`oma run:wait ${shellWord(runs.length > 1 ? first.session : first.id)}`, paint)
  if (runs.length > 1 && withoutResumed(runs).some(({status}) => ['stopped', 'crashed'].includes(status)))
    return nextLine(`oma run:resume ${shellWord(first.session)}`, paint)
  const blocked = withoutResumed(runs).find(({reason}) => reason === 'blocked')
  if (blocked) return nextLine(`oma run:resume ${shellWord(blocked.id)} "<your answer>"`, paint)
  if (broken) return nextLine(`oma run:logs ${shellWord(broken.id)}`, paint)
  if (unmerged) return nextLine(`oma run:diff ${shellWord(unmerged.id)}`, paint)
  if (runs.length > 1) return nextLine(`oma run:output ${shellWord((runs.at(-1) as Run).id)}`, paint)
  return nextLine(first.changes?.files ? 'git status' : `oma run:logs ${shellWord(first.id)}`, paint)
}

function spanOf(runs: Run[]): string {
  if (!runs.every(({endedAt}) => endedAt)) return ''
  const start = runs.reduce((earliest, {createdAt}) => Math.min(earliest, Date.parse(createdAt)), Infinity)
  const end = runs.reduce((latest, {endedAt}) => Math.max(latest, Date.parse(endedAt as string)), 0)
  return ` in ${formatDuration(end - start)}`
}

function indent(text: string): string {
  return printable(text).replace(/^/gm, '  ')
}
