import {OmaError} from '../base/errors.js'
import {didYouMean} from '../base/suggest.js'
import {shellWord} from '../base/text.js'
import {checkSessionId, checkTaskId, LATEST} from './names.js'
import {type Run, type RunRecord, toRun} from './record.js'
import type {RunStore} from './store.js'

export interface SessionReport {
  session: string
  dir: string
  ok: boolean
  runs: Run[]
}

/** The runs that a session id or a run id stands for; `latest` is all that the last command started. Never empty. */
export function selectRuns(store: RunStore, target: string): [RunRecord, ...RunRecord[]] {
  const slash = target.indexOf('/')
  const session = resolveSession(store, slash < 0 ? target : target.slice(0, slash))
  const task = slash < 0 ? '' : target.slice(slash + 1)
  const named = task ? store.read(session, checkTaskId(task)) : undefined
  if (named) return [named]

  const runs = store.runsOf(session)
  const last = runs.at(-1)
  if (!last) {
    const hint = `${didYouMean(session, store.sessions())}See what there is with: oma run:list`
    throw new OmaError('not_found', `There is no session "${session}" in this project.`, hint)
  }
  if (task) {
    const suggestion = didYouMean(
      task,
      runs.map((run) => run.task),
    )
    throw new OmaError(
      'not_found',
      `There is no run "${target}".`,
      `${suggestion}See: oma run:list ${shellWord(session)}`,
    )
  }
  const isOfLastPlan = (run: RunRecord): boolean => run.owner?.supervisor.id === last.owner?.supervisor.id
  return (target === LATEST ? runs.filter(isOfLastPlan) : runs) as [RunRecord]
}

export function selectRun(store: RunStore, target: string): RunRecord {
  const runs = selectRuns(store, target)
  if (runs.length === 1 || target === LATEST) return runs.at(-1) as RunRecord
  const ids = runs.slice(0, 5).map((run) => shellWord(run.id))
  throw new OmaError('usage', `Session "${target}" has ${runs.length} runs.`, `Name one, such as ${ids.join(', ')}.`)
}

export function resolveSession(store: RunStore, session: string): string {
  if (session !== LATEST) return checkSessionId(session)
  const newest = store.sessions().find((candidate) => store.hasRuns(candidate))
  if (newest) return newest
  throw new OmaError('not_found', 'This project has no runs yet.', 'Start one with: oma agent:spawn <agent> <prompt>')
}

/** The newest runs of the project, oldest first. */
export function recentRuns(store: RunStore, limit: number): {runs: RunRecord[]; hasMore: boolean} {
  const bySession: RunRecord[][] = []
  let count = 0
  for (const session of store.sessions()) {
    if (count > limit) break
    const runs = store.runsOf(session)
    bySession.push(runs)
    count += runs.length
  }
  return {runs: bySession.reverse().flat().slice(-limit), hasMore: count > limit}
}

export function reportOn(store: RunStore, records: RunRecord[]): SessionReport {
  const {session} = records[0] as RunRecord
  const ok = records.every(({status}) => status === 'completed')
  return {session, dir: store.sessionDir(session), ok, runs: records.map(toRun)}
}
