import {clearAfterCrash} from '../recovery/crash.js'
import type {RunRecord} from '../store/record.js'
import {selectRun, selectRuns} from '../store/select.js'
import type {RunStore} from '../store/store.js'
import type {TaskRequest} from '../tasks/request.js'
import type {Access} from '../vendors/contract.js'
import {Resumer} from './resume.js'

export interface ResumeOptions {
  prompt?: string
  /** In place of each run's own. */
  access?: Access
  dryRun?: boolean
}

export interface Resumption {
  session: string
  selected: RunRecord[]
  isPlan: boolean
  /** Empty when every task of the plan has completed. */
  requests: TaskRequest[]
}

/** What resuming a target means, for `run:resume` and the `resume` tool alike. */
export async function resumptionOf(
  store: RunStore,
  target: string,
  {prompt, access, dryRun}: ResumeOptions,
): Promise<Resumption> {
  const selected = selectRuns(store, target)
  const [{session}] = selected
  // What a dead supervisor left running must not work beside its successor.
  if (!dryRun) await clearAfterCrash(store, selected)
  const resumer = new Resumer(store, session, access)
  const isPlan = selected.length > 1 && prompt === undefined
  const requests = isPlan ? resumer.forSession() : [resumer.forRun(selectRun(store, target), prompt)]
  return {session, selected, isPlan, requests}
}
