import {appendFileSync} from 'node:fs'
import {join} from 'node:path'
import type {Run} from './record.js'
import type {RunStore} from './store.js'

export type LedgerEntry = Pick<
  Run,
  'id' | 'session' | 'agent' | 'vendor' | 'status' | 'startedAt' | 'endedAt' | 'usage' | 'changes'
>

export function ledgerPath(store: RunStore): string {
  return join(store.dir, '.ledger-1.jsonl')
}

/** One appended line for each run that ends, so concurrent runs lose no count and pruning runs loses no total. */
export function enterInLedger(store: RunStore, run: Run): void {
  const {id, session, agent, vendor, status, startedAt, endedAt, usage, changes} = run
  const entry: LedgerEntry = {id, session, agent, vendor, status, startedAt, endedAt, usage, changes}
  // The newline comes first, so that a line which a full disk cut short does not spoil the next.
  appendFileSync(ledgerPath(store), `\n${JSON.stringify(entry)}`, {mode: 0o600})
}
