import {writeFileSync} from 'node:fs'
import {Alarm} from '../base/alarm.js'
import {formatDuration} from '../base/duration.js'
import {messageOf} from '../base/errors.js'
import type {AttemptSetting} from '../conversation/attempt.js'
import {failureFrom} from '../conversation/judge.js'
import type {PlannedTask} from '../plan/plan.js'
import {createShell, type Shell} from '../process/shell.js'
import type {ProcessId} from '../process/table.js'
import {Journal} from '../store/journal.js'
import type {OwnedRecord} from '../store/record.js'
import {markerOf, type Outcome, type Run, type RunOwner} from '../store/record.js'
import type {RunStore} from '../store/store.js'
import {scratchDirOf} from '../store/temp-files.js'
import {withAnswers} from '../tasks/prompts.js'
import {Gate, hasChecks} from './checks.js'
import {openInPlace} from './in-place.js'
import type {WorktreeSite} from './in-worktree.js'
import {LocalLabour} from './local-producer.js'
import type {Site, SiteSetting} from './site.js'
import type {Spending} from './spending.js'

export interface Assignment extends Pick<AttemptSetting, 'signal' | 'onProgress'> {
  store: RunStore
  spending: Spending
  task: PlannedTask
  record: OwnedRecord
  /** The completed runs that this one needs. */
  needed: Run[]
  /** With null for a launch on a worker. */
  onLaunch(process: ProcessId | null): void
  /** Saves the record at once. */
  onOwner(facts: Partial<RunOwner>): void
}

/** Whoever takes a prompt through attempts and checks: this process, or a worker. */
export interface Labour {
  repairsLeft: number
  workUntilChecked(prompt: string): Promise<Outcome>
}

/** Takes one task from its prompt to its outcome: a place to work, the work, and its merge. */
export async function carryOut(assignment: Assignment): Promise<Outcome> {
  const {task, signal} = assignment
  const run = (): Promise<Outcome> => new TaskRun(assignment).run()
  if (!task.work) return run()
  const {withWorktreeLock} = await import('../worktrees/worktree.js')
  return withWorktreeLock(task.work, run, signal).catch((error) =>
    signal.aborted ? signal.reason : failureFrom(error),
  )
}

class TaskRun {
  private readonly assignment: Assignment
  private readonly journal: Journal
  private readonly shell: Shell
  /** Its reason is the run's outcome. */
  private readonly ender = new AbortController()
  private site: Site | undefined

  constructor(assignment: Assignment) {
    const {store, record, task} = assignment
    this.assignment = assignment
    this.journal = new Journal(store, record)
    this.shell = createShell({
      marker: markerOf(record.owner),
      signal: this.ender.signal,
      idleTimeoutMs: task.settings.idleTimeoutMs,
      onOutput: (chunk) => this.logCommandOutput(chunk),
    })
  }

  async run(): Promise<Outcome> {
    const {task, signal, spending} = this.assignment
    // A worker keeps the time itself, so that waiting for one does not count.
    const timeoutMs = task.executor ? 0 : task.settings.timeoutMs
    const timedOut: Outcome = {
      status: 'failed',
      reason: 'timeout',
      message: `The run did not finish within ${formatDuration(timeoutMs)}.`,
    }
    const alarm = new Alarm(timeoutMs, () => this.ender.abort(timedOut)).start()
    signal.addEventListener('abort', () => this.ender.abort(signal.reason))
    if (signal.aborted) this.ender.abort(signal.reason)
    try {
      spending.refuseIfSpent(task.settings)
      return await this.workUntilDelivered(await this.openSite())
    } catch (error) {
      return this.ender.signal.aborted ? this.ender.signal.reason : failureFrom(error)
    } finally {
      alarm.cancel()
      await this.closeSite()
      await this.journal.close()
    }
  }

  private async workUntilDelivered(site: Site): Promise<Outcome> {
    const {task, needed} = this.assignment
    const gate = hasChecks(task.settings) ? this.gateFor(site) : undefined
    const labour = await this.labourFor(site, gate)
    for (let prompt = [site.briefing, withAnswers(task.prompt, needed)].filter(Boolean).join('\n\n'); ; ) {
      const outcome = await labour.workUntilChecked(prompt)
      if (outcome.answer) this.assignment.onProgress({answer: outcome.answer})
      if (outcome.status !== 'completed' || (await site.deliver(gate)) || !gate) return outcome
      if (labour.repairsLeft-- === 0) return gate.failure
      prompt = gate.askForRepair()
    }
  }

  private async labourFor(site: Site, gate: Gate | undefined): Promise<Labour> {
    const {task, record} = this.assignment
    const setting = {...this.assignment, journal: this.journal, signal: this.ender.signal, onNote: this.note}
    if (!task.executor)
      return new LocalLabour({
        ...setting,
        site,
        gate,
        marker: markerOf(record.owner),
        scratchDir: scratchDirOf(record.owner),
      })
    const {RemoteLabour} = await import('../remote/remote-producer.js')
    return new RemoteLabour({...setting, site: site as WorktreeSite, executor: task.executor})
  }

  private async openSite(): Promise<Site> {
    const {store, task, record, onProgress, onOwner} = this.assignment
    const {shell, note: onNote} = this
    const setting: SiteSetting = {
      root: store.root,
      task,
      record,
      scratch: scratchDirOf(record.owner),
      shell,
      signal: this.ender.signal,
      onProgress,
      onOwner,
      onNote,
    }
    if (!task.isolated) {
      this.site = await openInPlace(setting)
      return this.site
    }
    const {WorktreeSite} = await import('./in-worktree.js')
    const site = await WorktreeSite.of({
      ...setting,
      store,
      maySpare: !task.work && !task.executor,
      isBare: task.executor !== null && !hasChecks(task.settings),
      onWork: (work) => onOwner({work}),
    })
    this.site = site
    // A task for a worker needs no files here until it comes back.
    if (task.work || !task.executor) await site.prepare()
    if (task.work && !task.isOnWorker) await site.catchUp()
    return site
  }

  /** The outcome stands when this fails, since the work is where it was: in the checkout or in the worktree. */
  private async closeSite(): Promise<void> {
    const {store, record, onProgress} = this.assignment
    try {
      const difference = await this.site?.close()
      onProgress({changes: difference?.changes ?? null})
      if (!difference?.patch.length) return
      store.ensureSession(record.session)
      writeFileSync(store.pathOf(record, 'diff'), difference.patch, {mode: 0o600})
    } catch (error) {
      this.note(
        `The changes could not be recorded: ${messageOf(error)}${record.worktree ? ` They are in ${record.worktree}.` : ''}`,
      )
    }
  }

  private gateFor(site: Site): Gate {
    const {store, task, record, onProgress} = this.assignment
    return new Gate({
      root: store.root,
      record,
      settings: task.settings,
      site,
      shell: this.shell,
      onStart: (name) => {
        onProgress({activity: `Check: ${name}`, lastOutputAt: new Date().toISOString()})
        this.journal.writeEvents([{type: 'tool', tool: 'Check', kind: 'shell', detail: name}])
      },
      onRepair: () => this.journal.writeEvents([{type: 'notice', message: 'Asking the agent for a repair.'}]),
      onResults: (results) => {
        onProgress({checks: [...record.checks, ...results]})
        this.journal.writeEvents(results.map((result) => ({type: 'check', ...result})))
      },
    })
  }

  private logCommandOutput(chunk: Buffer): void {
    try {
      this.journal.writeLog(chunk)
      this.assignment.onProgress({lastOutputAt: new Date().toISOString()})
    } catch (error) {
      this.ender.abort(failureFrom(error))
    }
  }

  private readonly note = (note: string): void => {
    const {record, onProgress} = this.assignment
    if (!record.notes.includes(note)) onProgress({notes: [...record.notes, note]})
  }
}
