import {setTimeout as sleep} from 'node:timers/promises'

const BRIEFLY_MS = 1000

/** Commands wait for as long as Redis is away, so whoever must not has to walk away from them. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason)
    if (signal.aborted) onAbort()
    signal.addEventListener('abort', onAbort)
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', onAbort))
  })
}

/** For tidying up, where a failure costs nothing because the keys expire anyway. */
export async function tryBriefly(work: Promise<unknown>): Promise<void> {
  await Promise.race([work.catch(() => {}), sleep(BRIEFLY_MS, undefined, {ref: false})])
}

/** Runs `work` at intervals, but never two at once, so that an outage piles nothing up. Returns how to stop. */
export function repeat(ms: number, work: () => Promise<unknown>, onError: (error: unknown) => void): () => void {
  let isBusy = false
  const timer = setInterval(async () => {
    if (isBusy) return
    isBusy = true
    await work().catch(onError)
    isBusy = false
  }, ms)
  return () => clearInterval(timer)
}

/** Runs the work for each key one at a time. */
export class Turns {
  private readonly last = new Map<string, Promise<unknown>>()

  take<T>(key: string, work: () => Promise<T>): Promise<T> {
    const turn = (this.last.get(key) ?? Promise.resolve()).then(work)
    const forget = (): boolean => this.last.get(key) === ended && this.last.delete(key)
    const ended: Promise<unknown> = turn.then(forget, forget)
    this.last.set(key, ended)
    return turn
  }
}
