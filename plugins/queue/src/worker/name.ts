import {setTimeout as sleep} from 'node:timers/promises'
import {UsageError} from '../errors.js'
import type {Roster} from '../redis/roster.js'

const LOOK_EVERY_MS = 250

/** An entry with this name either is renewed, by a living worker, or expires, as that of one that was killed. */
export async function untilNameIsFree(roster: Roster, name: string, log: (line: string) => void): Promise<void> {
  const first = await roster.find(name)
  if (first) log(`A worker named ${name} was here a moment ago. Waiting to see whether it is gone.`)
  for (let entry = first; entry; entry = await roster.find(name)) {
    if (entry.seenAt !== first?.seenAt)
      throw new UsageError(`A worker named ${name} is already running.`, 'Give this one another --name.')
    await sleep(LOOK_EVERY_MS)
  }
}
