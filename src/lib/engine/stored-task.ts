import {OmaError} from '../base/errors.js'
import {displayPath} from '../base/files.js'
import type {Run} from '../runs/record.js'
import type {RunStore} from '../runs/store.js'
import type {PlannedTask} from './plan.js'

/** What a run was asked to do, as its task file keeps it for a resume. */
export interface StoredTask extends Omit<PlannedTask, 'vendor' | 'fallback' | 'conversation' | 'executor'> {
  vendor: {name: string}
}

/** The vendor's overrides stay out, since `isolation_env` can hold a key. */
export function toStoredTask({
  conversation: _conversation,
  fallback: _fallback,
  executor: _executor,
  vendor,
  ...task
}: PlannedTask): StoredTask {
  return {...task, vendor: {name: vendor.name}}
}

export function readStoredTask(store: RunStore, run: Run): StoredTask {
  try {
    const task = store.readClaim(run) as StoredTask
    if (typeof task.prompt === 'string' && typeof task.persona === 'string' && task.agent.name && task.settings)
      return task
  } catch {
    // The same error serves a file that is missing, cut short or of another shape.
  }
  throw new OmaError(
    'storage',
    `Cannot read ${displayPath(store.pathOf(run, 'task'))}.`,
    'Start the task anew with agent:spawn.',
  )
}
