import {setTimeout as sleep} from 'node:timers/promises'
import {isFinished, type RunRecord} from '../store/record.js'
import type {RunStore} from '../store/store.js'

const POLL_MS = 40

export interface WaitOptions {
  /** Absent or 0 waits without limit. */
  timeoutMs?: number
  /** Ends the wait as the time limit does. */
  signal?: AbortSignal
  onUpdate?(runs: RunRecord[]): void
}

/** Returns the runs once all have ended, or as they stand when the time is up. */
export async function waitForRuns(
  store: RunStore,
  first: RunRecord[],
  options: WaitOptions = {},
): Promise<RunRecord[]> {
  const deadline = performance.now() + (options.timeoutMs || Number.POSITIVE_INFINITY)
  let runs = first
  let pause = POLL_MS
  while (!runs.every(isFinished) && performance.now() < deadline && !options.signal?.aborted) {
    options.onUpdate?.(runs)
    await sleep(Math.min(pause, deadline - performance.now()))
    const started = performance.now()
    runs = runs.map((run) => refresh(store, run))
    // Thousands of queued runs are read less often, so that waiting never takes the CPU from the agents.
    pause = Math.max(POLL_MS, 10 * (performance.now() - started))
  }
  options.onUpdate?.(runs)
  return runs
}

export function refresh(store: RunStore, run: RunRecord): RunRecord {
  return isFinished(run) ? run : (store.read(run.session, run.task) ?? store.withLiveness(run))
}
