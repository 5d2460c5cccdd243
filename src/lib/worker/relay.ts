import {MEGABYTE} from '../base/units.js'
import {type Facts, SHARED_FACTS, type Update} from '../remote/messages.js'
import {readEvents, readRunFile} from '../store/follow.js'
import type {RunRecord} from '../store/record.js'
import type {RunStore} from '../store/store.js'

const FACTS_EVERY_MS = 200

const MAX_LOG_BYTES = 16 * MEGABYTE

export function factsOf(record: RunRecord): Facts {
  const facts = Object.fromEntries(SHARED_FACTS.map((key) => [key, record[key]])) as Facts
  // A worker keeps no worktree, whatever the run says as it ends.
  return {...facts, notes: facts.notes.filter((note) => !/^The worktree .* is kept/.test(note))}
}

/** Only when they have changed, since an agent can be quiet for minutes. */
export function relayFacts(record: RunRecord, send: (update: Update) => void): NodeJS.Timeout {
  let last: string | undefined
  return setInterval(() => {
    const facts = factsOf(record)
    const text = JSON.stringify(facts)
    if (text !== last) send({facts})
    last = text
  }, FACTS_EVERY_MS)
}

export async function relayEvents(store: RunStore, record: RunRecord, send: (update: Update) => void): Promise<void> {
  for await (const events of readEvents(store, record, {follow: true})) if (events.length > 0) send({events})
}

export async function relayLog(store: RunStore, record: RunRecord, send: (update: Update) => void): Promise<void> {
  let sent = 0
  for await (const chunk of readRunFile(store, record, 'log', {follow: true})) {
    send({log: chunk.toString('base64')})
    sent += chunk.length
    if (sent > MAX_LOG_BYTES)
      return send({log: Buffer.from('\n[The rest of the log was not sent, for its size.]\n').toString('base64')})
  }
}
