import {OmaError} from '../base/errors.js'
import type {PlannedTask} from '../plan/plan.js'
import {NameSequence} from '../store/names.js'
import type {OwnedRecord} from '../store/record.js'
import {newRecord, type SupervisorId} from '../store/record.js'
import type {RunStore} from '../store/store.js'
import {toStoredTask} from '../store/task-spec.js'

/** Gives every task its id in the session and a `queued` record: all of them, or none. */
export function enrol(store: RunStore, session: string, tasks: PlannedTask[], supervisor: SupervisorId): OwnedRecord[] {
  const ids = new Map<number, string>()
  try {
    claimIds(store, session, tasks, ids)
    const createdAt = new Date().toISOString()
    return tasks.map(({agent, vendor, model, access, workspace, needs, needsEarlier, notes, resumedFrom}, position) => {
      const task = ids.get(position) as string
      const owner = {supervisor, position, process: null, tempFiles: []}
      const record = newRecord({
        session,
        task,
        agent: agent.name,
        vendor: vendor.name,
        model,
        access,
        workspace,
        needs: [...needsEarlier, ...needs.map((needed) => ids.get(needed) as string)],
        notes,
        resumedFrom,
        log: store.pathOf({session, task}, 'log'),
        createdAt,
        owner,
      })
      store.save(record)
      return {...record, owner}
    })
  } catch (error) {
    for (const id of ids.values()) store.discard(session, id)
    throw error
  }
}

function claimIds(store: RunStore, session: string, tasks: PlannedTask[], ids: Map<number, string>): void {
  const claim = (id: string, task: PlannedTask): boolean => store.claim(session, id, toStoredTask(task, store.root))

  // Given ids go first, so that a default never takes one of them.
  for (const [position, task] of tasks.entries()) {
    if (task.id === null) continue
    if (!claim(task.id, task)) {
      const message = `Session "${session}" already has a task with the id "${task.id}".`
      throw new OmaError('invalid_input', message, 'Use another session, or another id.')
    }
    ids.set(position, task.id)
  }
  const sequence = new NameSequence()
  for (const [position, task] of tasks.entries()) {
    if (task.id === null)
      ids.set(
        position,
        sequence.next(task.stem, (id) => claim(id, task)),
      )
  }
}
