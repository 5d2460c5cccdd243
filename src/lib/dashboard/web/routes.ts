import {existsSync, realpathSync} from 'node:fs'
import {diffOfRun} from '../../api/diff-run.js'
import {recoveredRun} from '../../api/read.js'
import {stopRuns} from '../../api/stop.js'
import {OmaError} from '../../base/errors.js'
import {isInside} from '../../base/paths.js'
import {MEGABYTE} from '../../base/units.js'
import {checkSessionId, checkTaskId} from '../../store/names.js'
import {type RunRecord, toRun} from '../../store/record.js'
import type {Changes} from '../../store/run.js'
import {selectRuns} from '../../store/select.js'
import type {RunStore} from '../../store/store.js'
import type {Feed} from '../feed.js'
import {reportOf} from '../report.js'
import {readTranscriptTail} from '../transcript-tail.js'

export interface DiffReply {
  changes: Changes
  diff: string
  isCut: boolean
}

interface Route {
  method: 'GET' | 'POST'
  answer(feed: Feed, query: URLSearchParams): unknown
}

const MAX_DIFF_BYTES = MEGABYTE / 2

/** The routes that answer with one JSON document. */
export const ROUTES = new Map<string, Route>([
  ['/api/state', {method: 'GET', answer: state}],
  ['/api/sessions', {method: 'GET', answer: (feed, query) => ({sessions: feed.find(query.get('match') ?? '')})}],
  ['/api/run', {method: 'GET', answer: ({store}, query) => recoveredRun(store, runOf(store, query)).then(toRun)}],
  ['/api/transcript', {method: 'GET', answer: transcript}],
  ['/api/diff', {method: 'GET', answer: diff}],
  ['/api/stop', {method: 'POST', answer: stop}],
])

async function state(feed: Feed, query: URLSearchParams): Promise<unknown> {
  const session = query.get('session') ?? undefined
  if (session !== undefined) feed.include(sessionOf(feed.store, session))
  await feed.finishRecovery()
  return reportOf(feed, session)
}

function transcript({store}: Feed, query: URLSearchParams): unknown {
  const from = query.get('from') ?? '0'
  if (/^\d{1,15}$/.test(from)) return readTranscriptTail(store, runOf(store, query), Number(from))
  throw new OmaError('invalid_input', `"${from}" is no place in a transcript.`, 'Give the "next" of the last reply.')
}

async function diff({store}: Feed, query: URLSearchParams): Promise<DiffReply> {
  const {changes, patch} = await diffOfRun(store, await recoveredRun(store, runOf(store, query)))
  return {changes, diff: patch.toString('utf8', 0, MAX_DIFF_BYTES), isCut: patch.length > MAX_DIFF_BYTES}
}

async function stop({store}: Feed, query: URLSearchParams): Promise<unknown> {
  const session = query.get('session')
  const runs = session === null ? [runOf(store, query)] : selectRuns(store, sessionOf(store, session))
  return {runs: (await stopRuns(store, runs)).map(({id, status}) => ({id, status}))}
}

function sessionOf(store: RunStore, session: string): string {
  if (store.hasRuns(checkSessionId(session))) return session
  throw new OmaError('not_found', `There is no session "${session}".`, 'See what there is with: oma run:list')
}

function runOf(store: RunStore, query: URLSearchParams): RunRecord {
  const [, session, task] = /^([^/]*)\/(.*)$/s.exec(query.get('id') ?? '') ?? []
  if (session === undefined || task === undefined) {
    throw new OmaError('invalid_input', 'The request names no run.', 'Add id=<session>/<task>.')
  }
  const place = {session: checkSessionId(session), task: checkTaskId(task)}
  // A cloned repository can bring a store with links to any file.
  const staysInStore = (['record', 'events', 'diff'] as const)
    .map((file) => store.pathOf(place, file))
    .every((path) => !existsSync(path) || isInside(realpathSync(path), realpathSync(store.dir)))
  const record = staysInStore ? store.read(session, task) : undefined
  if (record) return record
  throw new OmaError('not_found', `There is no run "${session}/${task}".`, 'See what there is with: oma run:list')
}
