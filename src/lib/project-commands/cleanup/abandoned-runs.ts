import {isAlive} from '../../process/table.js'
import {recoverRuns} from '../../recovery/recover.js'
import {sharesPids} from '../../store/inbox.js'
import type {RunOwner, RunRecord} from '../../store/record.js'
import {isAbandoned} from '../../store/record.js'
import type {RunStore} from '../../store/store.js'
import type {Finding, Scope} from './finder.js'

/** Runs whose supervisor died together with its watcher, so that nobody ended their agents or closed their records. */
export function findAbandonedRuns({store, sessions}: Scope): Finding[] {
  return [...sessions.values()]
    .flat()
    .filter(isAbandoned)
    .map((run): Finding => {
      const description = `crashed run ${run.id}${hasLivingAgent(run.owner) ? `, and its agent (pid ${run.owner.process?.pid})` : ''}`
      return {description, needsConsent: true, remove: () => clear(store, run)}
    })
}

export function hasLivingAgent({supervisor, process}: RunOwner): boolean {
  return process !== null && sharesPids(supervisor) && isAlive(process)
}

async function clear(store: RunStore, {session, task}: RunRecord): Promise<undefined> {
  // Read again, since closing a run twice would count it twice.
  const run = store.read(session, task)
  if (run) await recoverRuns(store, [run])
}
