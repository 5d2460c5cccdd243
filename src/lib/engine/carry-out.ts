import {writeFileSync} from 'node:fs'
import {Alarm} from '../base/alarm.js'
import {formatDuration} from '../base/duration.js'
import {messageOf, OmaError} from '../base/errors.js'
import {createShell, type Shell} from '../process/shell.js'
import {Journal} from '../runs/journal.js'
import {markerOf, type Outcome, type Run, type RunOwner, type RunRecord} from '../runs/record.js'
import type {RunStore} from '../runs/store.js'
import {scratchDirOf} from '../runs/temp-files.js'
import type {Attempt, AttemptSetting} from './attempt.js'
import type {Spending} from './budget.js'
import {Dialogue} from './dialogue.js'
import {Gate, hasChecks} from './gate.js'
import {openInPlace} from './in-place.js'
import type {PlannedTask} from './plan.js'
import type {Site, SiteSetting} from './site.js'
import {hasFileChangedSince} from './writers.js'

export interface Assignment extends Pick<AttemptSetting, 'signal' | 'onLaunch' | 'onProgress'> {
  store: RunStore
  spending: Spending
  task: PlannedTask
  record: RunRecord & {owner: RunOwner}
  /** The completed runs that this one needs. */
  needed: Run[]
  /** Saves the record at once. */
  onOwner(facts: Partial<RunOwner>): void
}

/** Takes one task from its prompt to its outcome: launch, judge, fall back, check, repair, merge. */
export function carryOut(assignment: Assignment): Promise<Outcome> {
  return new TaskRun(assignment).run()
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
    const {timeoutMs} = task.settings
    const timedOut: Outcome = {
      status: 'failed',
      reason: 'timeout',
      message: `The run did not finish within ${formatDuration(timeoutMs)}.`,
    }
    const alarm = new Alarm(timeoutMs, () => this.ender.abort(timedOut)).start()
    signal.addEventListener('abort', () => this.ender.abort(signal.reason))
    try {
      spending.refuseIfSpent(task.settings)
      return await this.workUntilChecked(await this.openSite())
    } catch (error) {
      return this.ender.signal.aborted ? this.ender.signal.reason : failureFrom(error)
    } finally {
      alarm.cancel()
      await this.closeSite()
      await this.journal.close()
    }
  }

  private async workUntilChecked(site: Site): Promise<Outcome> {
    const {task, record, needed, onProgress} = this.assignment
    const dialogue = new Dialogue({
      ...this.assignment,
      task: {...task, workspace: site.workspace},
      marker: markerOf(record.owner),
      scratchDir: scratchDirOf(record.owner),
      journal: this.journal,
      signal: this.ender.signal,
      onNote: this.note,
    })
    const gate = hasChecks(task.settings) ? this.gateFor(site) : undefined
    // An agent that cannot change a file cannot repair one.
    const repairs = task.access === 'read-only' ? 0 : task.settings.repairs
    let prompt = [site.briefing, withAnswers(task.prompt, needed)].filter(Boolean).join('\n\n')

    for (let repaired = 0; ; repaired++) {
      const attempt = await dialogue.say(prompt)
      const {outcome} = attempt
      record.owner.threadUsage = dialogue.conversation.thread?.usage
      if (outcome.status !== 'completed') return {...outcome, answer: outcome.answer ?? record.answer}
      onProgress({answer: outcome.answer, exitCode: outcome.exitCode ?? null})
      if (await wasDenied(attempt, record, site)) {
        return {
          status: 'failed',
          reason: 'denied',
          message: `${record.vendor} refused the agent's edits, and nothing was changed.`,
        }
      }
      if (((await gate?.pass()) ?? true) && (await site.deliver(gate))) return outcome
      if (!gate || repaired === repairs) return {status: 'failed', reason: 'check', message: gate?.summary}
      this.journal.writeEvents([{type: 'notice', message: `Asking for repair ${repaired + 1} of ${repairs}.`}])
      prompt = gate.repairPrompt
    }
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
      onNote,
    }
    if (!task.isolated) {
      this.site = await openInPlace(setting)
      return this.site
    }
    const {WorktreeSite} = await import('./in-worktree.js')
    const site = await WorktreeSite.of({...setting, store, onWork: (work) => onOwner({work})})
    this.site = site
    await site.prepare()
    if (task.work) await site.catchUp()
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

export function failureFrom(error: unknown): Outcome {
  if (!(error instanceof OmaError)) return {status: 'failed', reason: null, message: messageOf(error)}
  const reason = error.code === 'conflict' || error.code === 'budget' ? error.code : null
  return {status: 'failed', reason, message: `${error.message} ${error.hint}`}
}

export function withAnswers(prompt: string, needed: Run[]): string {
  if (needed.length === 0) return prompt
  const answers = needed.map(({task, agent, answer}) => `## ${task} (${agent})\n\n${answer || 'It gave no answer.'}`)
  return [prompt, '# Answers from the tasks before this one', ...answers].join('\n\n')
}

/** Vendors report success when every edit was refused. */
async function wasDenied({seen}: Attempt, run: Run, site: Site): Promise<boolean> {
  if (run.access === 'read-only' || !seen.editRefused || seen.editSucceeded) return false
  // Without a tool that could have written, a change in the workspace is someone else's.
  if (!seen.otherToolRan && run.checks.length === 0) return true
  const difference = await site.difference()
  return difference
    ? difference.changes.files === 0
    : !(await hasFileChangedSince(site.workspace, run.startedAt as string))
}
