import {atMost} from '../base/at-most.js'
import {PrivateIndex} from './private-index.js'

export interface Difference {
  changes: {files: number; added: number; removed: number}
  /** For `git apply` at the top of the repository. */
  patch: Buffer
}

export const NO_DIFFERENCE: Difference = {changes: {files: 0, added: 0, removed: 0}, patch: Buffer.alloc(0)}
/** The options of a plumbing diff command whose output `differenceFrom` reads. */
export const COUNTS_AND_PATCH = ['--numstat', '--patch', '--binary', '--find-renames']

/** A count is not worth holding a run up for longer, as a slow filter or a huge checkout would. */
const TIME_LIMIT_MS = 5000

/** Notes how `folder` looks now, and returns a function that tells what has changed since. Null when git cannot tell. */
export async function watchChanges(
  folder: string,
  scratch: string,
  stop: AbortSignal,
): Promise<(() => Promise<Difference | null>) | null> {
  const index = await inTime((signal) => PrivateIndex.of(folder, scratch, signal), stop)
  if (!index) return null
  let before: string | undefined
  return () =>
    inTime(async (signal) => {
      index.signal = signal
      const dirty = await index.dirty()
      if (dirty.length === 0 && !before) return NO_DIFFERENCE
      before ??= await index.writeTree()
      await index.record(dirty)
      return differenceFrom(await index.gitBytes(['diff-index', '--cached', ...COUNTS_AND_PATCH, before]))
    })
}

export function differenceFrom(output: Buffer): Difference {
  const split = output.indexOf('\n\n')
  if (split < 0) return NO_DIFFERENCE
  const changes = {files: 0, added: 0, removed: 0}
  for (const [, added, removed] of output.toString('utf8', 0, split).matchAll(/^(\S+)\t(\S+)\t/gm)) {
    changes.files += 1
    // A binary file has "-" for both.
    changes.added += Number(added) || 0
    changes.removed += Number(removed) || 0
  }
  return {changes, patch: output.subarray(split + 2)}
}

async function inTime<T>(work: (signal: AbortSignal) => Promise<T>, stop?: AbortSignal): Promise<T | null> {
  const ender = new AbortController()
  const result = await atMost(
    TIME_LIMIT_MS,
    work(ender.signal).catch(() => null),
    stop,
  )
  if (result === undefined) ender.abort()
  return result ?? null
}
