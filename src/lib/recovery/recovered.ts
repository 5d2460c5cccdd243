import {trace} from '../base/trace.js'
import {needsRecovery, type RunRecord} from '../store/record.js'
import type {RunStore} from '../store/store.js'

/**
 * The runs as they may be reported: whoever says `crashed` has ended the run's processes, and has seen to a merge that
 * was cut off. A reader that cannot write, as on a full disk, still gets the runs.
 */
export async function recovered<Runs extends RunRecord[]>(store: RunStore, runs: Runs): Promise<Runs> {
  if (!runs.some(needsRecovery)) return runs
  const {recoverRuns} = await import('./recover.js')
  const after = await recoverRuns(store, runs).catch((error: unknown) => {
    trace.error('%O', error)
    return runs.map((run) => store.refresh(run))
  })
  return after as Runs
}
