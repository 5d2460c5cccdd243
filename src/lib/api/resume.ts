import {Resumer, type ResumeSettings} from '../plan/resume.js'
import {recoverSession} from '../recovery/recover.js'
import type {RunRecord} from '../store/record.js'
import {withoutResumed} from '../store/run.js'
import {selectRun, selectRuns} from '../store/select.js'
import type {RunStore} from '../store/store.js'
import type {TaskRequest} from '../tasks/request.js'

export interface ResumeOptions extends ResumeSettings {
  prompt?: string
  dryRun?: boolean
}

export interface Resumption {
  session: string
  selected: RunRecord[]
  isPlan: boolean
  /** For `startPlan`. Empty when there is nothing left to do. */
  requests: TaskRequest[]
}

/** What it takes to go on with a run, or to finish a session. */
export async function resumptionOf(
  store: RunStore,
  target: string,
  {prompt, dryRun, ...settings}: ResumeOptions,
): Promise<Resumption> {
  const asked = selectRuns(store, target)
  const [{session}] = asked
  // What a dead supervisor left running must not work beside its successor.
  const runs = dryRun ? store.runsOf(session) : await recoverSession(store, session, asked)
  const ids = new Set(asked.map(({id}) => id))
  const selected = runs.filter(({id}) => ids.has(id))
  const resumer = new Resumer(store, runs, settings)
  const isPlan = selected.length > 1 && prompt === undefined
  if (isPlan) return {session, selected, isPlan, requests: resumer.forSession()}
  const blocked = withoutResumed(selected).filter(({reason}) => reason === 'blocked')
  // An answer that is given to a whole session is for the one run that asked.
  const run = blocked.length === 1 ? (blocked[0] as RunRecord) : selectRun(store, target)
  // Whoever resumes after a crash wants the task finished, which the recovery has already seen to.
  const isFinishedByRecovery = prompt === undefined && run.status === 'completed' && run.owner?.wasRecovered
  const requests = isFinishedByRecovery ? [] : [resumer.forRun(run, prompt), ...resumer.forSkippedBehind(run)]
  return {session, selected, isPlan, requests}
}
