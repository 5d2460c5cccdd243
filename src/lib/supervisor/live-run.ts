import {deferred} from '../base/deferred.js'
import {messageOf} from '../base/errors.js'
import {failureFrom} from '../conversation/judge.js'
import type {PlannedTask} from '../plan/plan.js'
import type {ProcessId} from '../process/table.js'
import {carryOut} from '../run/run-task.js'
import type {Spending} from '../run/spending.js'
import {enterInLedger} from '../store/ledger.js'
import type {OwnedRecord} from '../store/record.js'
import {isFinished, type Outcome, type Run} from '../store/record.js'
import {writeResultFile} from '../store/result-file.js'
import type {RunStore} from '../store/store.js'
import {toStoredTask} from '../store/task-spec.js'
import {publishTempFiles, removeTempFiles, withdrawTempFiles} from '../store/temp-files.js'
import type {Job} from './scheduler.js'

/** Progress reaches the record at most this often. */
const SAVE_EVERY_MS = 100

export interface LiveRunSetting {
  store: RunStore
  spending: Spending
  task: PlannedTask
  record: OwnedRecord
  needed(): Run[]
  /** Called after each change of status. */
  onStatus(run: Run): void
  /** The final record could not be written, and should be tried again. */
  onUnsaved(run: LiveRun): void
}

/** A run while its supervisor has it: the one writer of its record. */
export class LiveRun implements Job {
  readonly record: LiveRunSetting['record']
  private readonly ending = deferred<boolean>()
  readonly ended = this.ending.promise
  private readonly stopper = new AbortController()
  /** A run that waits for a worker is `queued`, and under way all the same. */
  private isUnderWay = false
  private saveTimer: NodeJS.Timeout | undefined
  private readonly setting: LiveRunSetting

  constructor(setting: LiveRunSetting) {
    this.setting = setting
    this.record = setting.record
  }

  start(): void {
    if (isFinished(this.record)) return
    this.isUnderWay = true
    if (!this.setting.task.executor)
      Object.assign(this.record, {status: 'running', startedAt: new Date().toISOString()})
    this.carryOut()
      .catch(failureFrom)
      .then((outcome) => this.finish(outcome))
  }

  skip({record: blocker}: LiveRun): void {
    this.end({status: 'skipped', reason: 'dependency', message: `It needs ${blocker.task}, which did not complete.`})
  }

  stop(message: string): void {
    this.end({status: 'stopped', message})
  }

  /** Writes the run's record and task again, after something deleted them. */
  restore(): void {
    const {store, task} = this.setting
    store.save(this.record)
    store.claim(this.record.session, this.record.task, toStoredTask(task, store.root))
  }

  private async carryOut(): Promise<Outcome> {
    const {store, spending, task, needed} = this.setting
    const {record} = this
    return carryOut({
      store,
      spending,
      task,
      record,
      needed: needed(),
      signal: this.stopper.signal,
      onLaunch: (process) => this.onLaunch(process),
      onProgress: (progress) => this.onProgress(progress),
      onOwner(facts) {
        Object.assign(record.owner, facts)
        if (facts.work)
          Object.assign(record, {branch: facts.work.branch, worktree: facts.work.path, merged: record.merged ?? false})
        store.save(record)
      },
    })
  }

  private end(outcome: Outcome): void {
    if (this.isUnderWay) this.stopper.abort(outcome)
    else if (!isFinished(this.record)) this.finish(outcome)
  }

  /** Null for a launch on a worker. */
  private onLaunch(process: ProcessId | null): void {
    const {record} = this
    withdrawTempFiles(record.owner)
    record.owner.process = process
    if (process) record.owner.tempFiles = publishTempFiles(record, process.pid)
    this.setting.store.save(record)
    if (process) this.setting.store.listPid(record.session, process.pid, record.agent)
    this.setting.onStatus(record)
  }

  private onProgress(progress: Partial<Run>): void {
    if (isFinished(this.record)) return
    Object.assign(this.record, progress)
    this.saveTimer ??= setTimeout(() => {
      this.saveTimer = undefined
      try {
        this.setting.store.save(this.record)
      } catch (error) {
        this.end(failureFrom(error))
      }
    }, SAVE_EVERY_MS)
  }

  private finish(outcome: Outcome): void {
    const {record} = this
    const {store} = this.setting
    clearTimeout(this.saveTimer)
    Object.assign(record, outcome, {activity: null, endedAt: new Date().toISOString()})
    // The record goes last, so that whoever waits for it finds the other files in place.
    try {
      store.ensureSession(record.session)
      enterInLedger(store, record)
      writeResultFile(store, record)
    } catch (error) {
      record.notes = [...record.notes, `The stats or the result file for scripts were not written: ${messageOf(error)}`]
    }
    removeTempFiles(record.owner)
    try {
      store.save(record)
    } catch (error) {
      if (record.status === 'completed') Object.assign(record, failureFrom(error))
      this.setting.onUnsaved(this)
    }
    this.setting.onStatus(record)
    this.ending.resolve(record.status === 'completed')
  }
}
