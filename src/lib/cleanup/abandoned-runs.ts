import {readFileSync} from 'node:fs'
import {statIfPresent} from '../base/files.js'
import {isAlive} from '../process/table.js'
import {sharesPids} from '../runs/control.js'
import {clearAfterCrash} from '../runs/crash.js'
import type {RunOwner, RunRecord} from '../runs/record.js'
import type {RunStore} from '../runs/store.js'
import type {Finding, Scope} from './finder.js'

/** The id goes into the path of a folder that is deleted, and a cloned repository can bring a record. */
const SUPERVISOR_ID = /^\d+-[a-z0-9]+$/

/** Runs whose supervisor died together with its watcher, so that nobody ended their agents or closed their records. */
export function findAbandonedRuns({store, sessions}: Scope): Finding[] {
  return [...sessions.values()]
    .flat()
    .filter(isAbandoned)
    .map((run): Finding => {
      const description = `crashed run ${run.id}${hasLivingAgent(run.owner) ? `, and its agent (pid ${run.owner.process?.pid})` : ''}`
      if (!SUPERVISOR_ID.test(run.owner.supervisor.id)) return {description, reason: 'oma did not write its record'}
      return {description, needsConsent: true, remove: () => clear(store, run)}
    })
}

export function isAbandoned(run: RunRecord): run is RunRecord & {owner: RunOwner} {
  return run.status === 'crashed' && !run.endedAt && run.owner !== null
}

export function hasLivingAgent({supervisor, process}: RunOwner): boolean {
  return process !== null && sharesPids(supervisor) && isAlive(process)
}

async function clear(store: RunStore, {session, task}: RunRecord): Promise<undefined> {
  // Read again, since closing a run twice would count it twice.
  const run = store.read(session, task)
  if (!run || !isAbandoned(run)) return
  await clearAfterCrash(store, [{...run, owner: {...run.owner, tempFiles: tempFilesStillOf(run.owner)}}])
}

/** A later run of the same agent takes over a dead PID file. */
function tempFilesStillOf({tempFiles, process}: RunOwner): string[] {
  const pidPath = tempFiles.find((path) => path.endsWith('.pid'))
  const isStillIts =
    pidPath && statIfPresent(pidPath)?.isFile() && readFileSync(pidPath, 'utf8') === String(process?.pid)
  return isStillIts ? tempFiles : []
}
