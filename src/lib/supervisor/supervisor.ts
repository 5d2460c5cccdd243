import type {Plan, PlannedTask} from '../plan/plan.js'
import {onStopSignal} from '../process/signals.js'
import {identify, type ProcessId, processTable} from '../process/table.js'
import {newMarker} from '../process/tree.js'
import {reapIfKilled} from '../process/watcher.js'
import {Spending} from '../run/spending.js'
import {Control, type ControlListener, controlDir} from '../store/inbox.js'
import type {Run, RunRecord, SupervisorId} from '../store/record.js'
import {RunStore} from '../store/store.js'
import {enrol} from './enroll.js'
import {LiveRun} from './live-run.js'
import {schedule} from './scheduler.js'

export interface Supervision {
  /** Kept up to date in place. */
  records: RunRecord[]
  /** Settles when every run has ended, with the signal that stopped them, if one did. */
  done: Promise<NodeJS.Signals | undefined>
}

/** Records the plan's runs and carries them out in this process. Signals stop them, unless `stop` is given for that. */
export function supervise(plan: Plan, onStatus: (run: Run) => void, stop?: AbortSignal): Supervision {
  const store = new RunStore(plan.root)
  const self = identifySelf()
  const session = store.openSession(plan.session)
  const runs: LiveRun[] = []
  const spending = new Spending(store, session)

  let received: NodeJS.Signals | undefined
  const onSignal = (signal: NodeJS.Signals): void => {
    received ??= signal
    for (const run of runs) run.stop(`Stopped by ${signal}.`)
  }
  const unsaved = new Set<LiveRun>()
  const listener: ControlListener = {
    onStop(tasks) {
      const asked = new Set(tasks)
      for (const run of runs) if (asked.has(run.record.task)) run.stop('Stopped on request.')
    },
    onWiped() {
      for (const run of runs) run.restore()
    },
    onPoll() {
      if (unsaved.size > 0) control.freeReserve()
      for (const run of unsaved) {
        store.save(run.record)
        unsaved.delete(run)
      }
    },
  }
  const control = store.writing(() => new Control(controlDir(store.sessionDir(session), self.id), listener))
  const releaseSignals = stop ? undefined : onStopSignal(onSignal)
  stop?.addEventListener('abort', () => listener.onStop(runs.map(({record}) => record.task)))
  const releaseWatcher = reapIfKilled(self.id, {root: plan.root, session})
  const leave = (): void => {
    releaseSignals?.()
    control.close()
    releaseWatcher()
  }

  try {
    for (const [position, record] of enrol(store, session, plan.tasks, self).entries()) {
      const task = plan.tasks[position] as PlannedTask
      const needed = (): Run[] => [
        ...task.needsEarlier.flatMap((earlier) => store.read(session, earlier) ?? []),
        ...task.needs.map((other) => (runs[other] as LiveRun).record),
      ]
      spending.include(record)
      runs.push(new LiveRun({store, spending, task, record, needed, onStatus, onUnsaved: (run) => unsaved.add(run)}))
    }
  } catch (error) {
    leave()
    throw error
  }
  const needs = plan.tasks.map((task) => task.needs)
  // Starting a tick later lets the caller have the records before it hears of the first change.
  const done = Promise.resolve()
    .then(() => schedule(runs, needs, plan.concurrency))
    .finally(async () => {
      if (plan.tasks.some(({isolated}) => isolated)) await (await import('../worktrees/spares.js')).removeSpares()
      leave()
    })
    .then(() => received)
  return {records: runs.map(({record}) => record), done}
}

function identifySelf(): SupervisorId {
  return {id: newMarker(), ...(identify(process.pid) as ProcessId), scope: processTable.scope()}
}
