import {deferred} from './deferred.js'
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
