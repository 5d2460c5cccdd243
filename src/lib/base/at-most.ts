import {deferred} from './deferred.js'

/** The longest that a timer can run. */
const MAX_TIMER_MS = 2 ** 31 - 1

/** The work's result, or undefined when the time is up or the signal comes first. The work itself is not ended. */
export async function atMost<T>(ms: number, work: Promise<T>, signal?: AbortSignal): Promise<T | undefined> {
  const {promise: givenUp, resolve} = deferred<undefined>()
  const giveUp = (): void => resolve(undefined)
  const timer = setTimeout(giveUp, signal?.aborted ? 0 : ms)
  signal?.addEventListener('abort', giveUp)
  try {
    return await Promise.race([work, givenUp])
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', giveUp)
  }
}

/** The work's result, unless the signal comes first. The work itself is not ended. */
export async function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  await atMost(MAX_TIMER_MS, work, signal)
  signal.throwIfAborted()
  return work
}
