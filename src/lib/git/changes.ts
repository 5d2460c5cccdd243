import {atMost} from '../base/at-most.js'
import {PrivateIndex} from './private-index.js'

export interface Changes {
  files: number
  added: number
  removed: number
}

/** A count is not worth holding a run up for longer, as a slow filter or a huge checkout would. */
const TIME_LIMIT_MS = 5000

/** Notes how `folder` looks now, and returns a function that counts what has changed since. Null when git cannot tell. */
export async function watchChanges(
  folder: string,
  scratch: string,
  stop: AbortSignal,
): Promise<(() => Promise<Changes | null>) | null> {
  const index = await inTime((signal) => PrivateIndex.of(folder, scratch, signal), stop)
  return index && (() => inTime((signal) => countChanges(index, signal)))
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

async function countChanges(index: PrivateIndex, signal: AbortSignal): Promise<Changes> {
  index.signal = signal
  const dirty = await index.dirty()
  if (!dirty) return {files: 0, added: 0, removed: 0}
  const before = await index.git(['write-tree'])
  await index.record(dirty)
  return sumNumstat(await index.git(['diff-index', '--cached', '--numstat', '--find-renames', before]))
}

function sumNumstat(numstat: string): Changes {
  const changes = {files: 0, added: 0, removed: 0}
  for (const [, added, removed] of numstat.matchAll(/^(\S+)\t(\S+)\t/gm)) {
    changes.files += 1
    // A binary file has "-" for both.
    changes.added += Number(added) || 0
    changes.removed += Number(removed) || 0
  }
  return changes
}
