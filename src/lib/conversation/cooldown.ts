import {rmSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {statIfPresent} from '../base/files.js'
import {slugOf} from '../base/slug.js'
import {MINUTE_MS} from '../base/units.js'
import type {Outcome} from '../store/record.js'
import type {RunStore} from '../store/store.js'
import type {VendorChoice} from '../vendors/choose-vendor.js'

const COOLDOWN_MS = 5 * MINUTE_MS

/** Whether another vendor could do better. */
export function isVendorsFault({reason}: Outcome): boolean {
  return reason === 'rate_limit' || reason === 'auth'
}

/** Kept as a file's time, so that every oma process in the project knows. */
export function isCoolingDown(store: RunStore, choice: VendorChoice): boolean {
  return Date.now() - (statIfPresent(pathOf(store, choice))?.mtimeMs ?? 0) < COOLDOWN_MS
}

export function noteOutcome(store: RunStore, choice: VendorChoice, outcome: Outcome): void {
  try {
    if (isVendorsFault(outcome)) writeFileSync(pathOf(store, choice), `${outcome.reason}\n`, {mode: 0o600})
    else if (outcome.status === 'completed' && isCoolingDown(store, choice)) rmSync(pathOf(store, choice))
  } catch {
    // Without the file, the next task only has to find out for itself.
  }
}

/** Limits are often for one model, so a fallback to another model of the vendor stays open. */
function pathOf(store: RunStore, {vendor, model}: VendorChoice): string {
  return join(store.dir, `.cooldown-${slugOf(`${vendor.name} ${model ?? ''}`)}`)
}
