import type {OwnedRecord} from './record.js'
import {reduce} from './reduce.js'
import type {Recorder, RunChange} from './run-change.js'
import type {RunStore} from './store.js'

/** Changes a run that has no supervisor any more. Each change is saved at once. */
export class StoredRun implements Recorder {
  record: OwnedRecord
  private readonly store: RunStore

  constructor(store: RunStore, record: OwnedRecord) {
    this.store = store
    this.record = record
  }

  readonly emit = (change: RunChange): void => {
    // Most changes mean nothing to a run that has ended, and a check can print thousands of times.
    if (reduce(this.record, change) !== this.record) this.record = this.store.apply(this.record, change)
  }
}
