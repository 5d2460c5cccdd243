import {rmSync} from 'node:fs'
import {linkOutOf} from '../base/within-project.js'
import {ProcessTree, type TreeOrigin} from '../process/tree.js'
import {controlDir, sharesPids} from '../store/inbox.js'
import {enterInLedger} from '../store/ledger.js'
import type {OwnedRecord} from '../store/record.js'
import {markerOf, type RunOwner, type RunRecord} from '../store/record.js'
import {hasLaterResult, resultPath, writeResultFile} from '../store/result-file.js'
import type {RunStore} from '../store/store.js'
import {removeTempFiles} from '../store/temp-files.js'
import {waitForRuns} from '../supervisor/wait.js'

/** Does what a dead supervisor left undone: ends the processes, removes the temp files and closes the records. */
export async function clearAfterCrash(store: RunStore, runs: RunRecord[]): Promise<RunRecord[]> {
  // All processes go first, so that a failing disk cannot keep one alive.
  await endProcesses(runs.filter(isAbandoned).map(({owner}) => owner))
  return runs.map((run) => (isAbandoned(run) ? close(store, run) : run))
}

export async function closeRunsOf(store: RunStore, session: string, supervisorId: string): Promise<void> {
  const runs = store.runsOf(session).filter(({owner}) => owner?.supervisor.id === supervisorId)
  // A dying process closes its pipes a moment before it stops counting as alive.
  await clearAfterCrash(store, await waitForRuns(store, runs, {timeoutMs: 2000}))
}

export function isAbandoned(run: RunRecord): run is OwnedRecord {
  return run.status === 'crashed' && !run.endedAt && run.owner !== null
}

async function endProcesses(owners: RunOwner[]): Promise<void> {
  const origins = new Map<string, TreeOrigin>()
  for (const owner of owners.filter(({supervisor}) => sharesPids(supervisor))) {
    const since = owner.supervisor.startTime
    // Every marker starts with its supervisor's id, which also finds a launch that was never recorded.
    origins.set(owner.supervisor.id, {marker: owner.supervisor.id, root: null, since})
    if (owner.process) origins.set(markerOf(owner), {marker: markerOf(owner), root: owner.process, since})
  }
  await Promise.all([...origins.values()].map((origin) => new ProcessTree(origin).end()))
}

function close(store: RunStore, run: OwnedRecord): RunRecord {
  removeTempFiles(run.owner)
  rmSync(controlDir(store.sessionDir(run.session), run.owner.supervisor.id), {recursive: true, force: true})
  const closed = {...run, endedAt: new Date().toISOString()}
  store.save(closed)
  enterInLedger(store, closed)
  // A reader can get here, on a record and a link that came with a clone.
  const isOurs = !linkOutOf(store.root, resultPath(store, closed))
  if (isOurs && !hasLaterResult(store, closed)) writeResultFile(store, closed)
  return closed
}
