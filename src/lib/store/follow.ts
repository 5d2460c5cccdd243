import {createReadStream} from 'node:fs'
import {setTimeout as sleep} from 'node:timers/promises'
import {statIfPresent} from '../base/files.js'
import {MEGABYTE} from '../base/units.js'
import {LineSplitter, Tail} from '../process/output.js'
import type {RunRecord} from './record.js'
import {isFinished, type StoredEvent} from './run.js'
import type {RunStore} from './store.js'

const POLL_MS = 50
const MAX_COLLECTED_BYTES = 8 * MEGABYTE
export const MAX_EVENT_LINE_BYTES = 32 * MEGABYTE

export interface FollowOptions {
  /** Keep reading until the run ends. */
  follow: boolean
  signal?: AbortSignal
}

export async function* readRunFile(
  store: RunStore,
  first: RunRecord,
  file: 'log' | 'events',
  {follow, signal}: FollowOptions,
): AsyncGenerator<Buffer> {
  const path = store.pathOf(first, file)
  let offset = 0
  // The status is read before the file, so the last pass sees all that was written.
  for (let run = first; !signal?.aborted; run = store.refresh(run)) {
    if ((statIfPresent(path)?.size ?? 0) > offset) {
      for await (const chunk of createReadStream(path, {start: offset}) as AsyncIterable<Buffer>) {
        if (signal?.aborted) return
        offset += chunk.length
        yield chunk
      }
    }
    if (!follow || isFinished(run)) return
    await sleep(POLL_MS)
  }
}

export async function* readEvents(
  store: RunStore,
  run: RunRecord,
  options: FollowOptions,
): AsyncGenerator<StoredEvent[]> {
  const splitter = new LineSplitter(MAX_EVENT_LINE_BYTES)
  for await (const chunk of readRunFile(store, run, 'events', options))
    yield [...splitter.push(chunk)].flatMap(parseEvent)
}

/** The logs as one document. The raw log can be of any size, so of it only the end is given. */
export async function collectLogs(
  store: RunStore,
  run: RunRecord,
  options: FollowOptions & {raw: boolean},
): Promise<object> {
  const {id, log} = run
  if (options.raw) {
    const tail = new Tail(MAX_COLLECTED_BYTES)
    for await (const chunk of readRunFile(store, run, 'log', options)) tail.push(chunk)
    return {id, log, raw: tail.text(), truncated: tail.isCut}
  }
  const batches: StoredEvent[][] = []
  for await (const events of readEvents(store, run, options)) batches.push(events)
  return {id, log, events: batches.flat()}
}

/** A full disk can cut a line short. */
export function parseEvent(line: string): StoredEvent[] {
  try {
    return [JSON.parse(line)]
  } catch {
    return []
  }
}
