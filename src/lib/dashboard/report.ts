import {memoriesDir} from '../store/result-file.js'
import type {RunStore} from '../store/store.js'
import {detailOf} from '../views/run-facts.js'
import {Feed} from './feed.js'
import type {Snapshot} from './state.js'

export interface StateReport extends Snapshot {
  session: {id: string; status: string}
  agents: {agent: string; status: string; task: string; turn: null; run: string}[]
  activity: {agent: string; message: string; run: string; at: string}[]
  memoriesDir: string
  updatedAt: string
}

const MAX_ACTIVITY = 10

/** The document of `/api/state` and `dashboard --json`. `session`, `agents` and `activity` are of one session. */
export function reportOf({store, snapshot}: Feed, sessionId?: string): StateReport {
  const session = snapshot.sessions.find(({id}) => sessionId === undefined || id === sessionId)
  const runs = session?.runs ?? []
  const activity = runs
    .map((run) => ({
      agent: run.agent,
      message: detailOf(run),
      run: run.id,
      at: run.endedAt ?? run.lastOutputAt ?? run.createdAt,
    }))
    .filter(({message}) => message)
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at))
  return {
    session: {id: session?.id ?? 'N/A', status: session?.status.toUpperCase() ?? 'UNKNOWN'},
    agents: runs.map(({agent, status, task, id}) => ({agent, status, task, turn: null, run: id})),
    activity: activity.slice(0, MAX_ACTIVITY),
    memoriesDir: memoriesDir(store.root),
    updatedAt: new Date().toISOString(),
    ...snapshot,
  }
}

export async function reportOnce(store: RunStore): Promise<StateReport> {
  const feed = new Feed(store)
  feed.finishReading()
  await feed.finishRecovery()
  feed.close()
  return reportOf(feed)
}
