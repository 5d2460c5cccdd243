import {basename, relative} from 'node:path'
import {isInside} from '../base/paths.js'
import {type Conversation, vendorsOf} from '../plan/plan.js'
import type {WorktreeSite} from '../run/in-worktree.js'
import type {Assignment, Labour} from '../run/run-task.js'
import type {Journal} from '../store/journal.js'
import type {Outcome, Run} from '../store/record.js'
import {ANY_VENDOR} from '../vendors/registry.js'
import {addUsage} from '../vendors/usage.js'
import type {Executor, Job, JobResult} from './contract.js'
import {type Facts, MESSAGES_VERSION, type Payload, type Report, type Update} from './messages.js'
import {addResultFiles} from './result-files.js'

export interface RemoteSetting extends Assignment {
  executor: Executor
  site: WorktreeSite
  journal: Journal
  onNote(note: string): void
}

/** Has a worker take the task through its attempts and checks, and puts the result in the run's own worktree. */
export class RemoteLabour implements Labour {
  repairsLeft: number
  private conversation: Conversation
  /** The run's figures before the worker that has it now. */
  private before: Pick<Run, 'usage' | 'attempts' | 'checks' | 'refusals'>
  private readonly setting: RemoteSetting

  constructor(setting: RemoteSetting) {
    this.setting = setting
    this.repairsLeft = setting.task.settings.repairs
    this.conversation = setting.task.conversation ?? {thread: null, turns: []}
    this.before = {...setting.record}
  }

  async workUntilChecked(prompt: string): Promise<Outcome> {
    const {site, store, record, task, spending, signal, onProgress} = this.setting
    spending.refuseIfSpent(task.settings)
    onProgress({activity: 'Waiting for a worker'})
    const {commit, report} = await this.execute(await this.jobFor(prompt))
    const {outcome, facts, thread, resultFiles} = report as Report
    this.apply({facts})
    await site.take(commit)
    addResultFiles(store.root, resultFiles)
    this.conversation = {thread, turns: [...this.conversation.turns, {prompt, answer: outcome.answer ?? null}]}
    record.owner.threadUsage = thread?.usage
    this.repairsLeft -= Math.max(0, new Set(facts.checks.map(({attempt}) => attempt)).size - 1)
    signal.throwIfAborted()
    return outcome
  }

  private async execute(job: Job): Promise<JobResult> {
    const {executor, site, signal, onProgress} = this.setting
    let isTakenOver = false
    let refusal: unknown
    const result = executor.execute(job, {
      repository: site.state.top,
      signal,
      onWorker: (worker) => {
        try {
          this.renewBudget(job.payload as Payload)
        } catch (error) {
          refusal = error
          throw error
        }
        this.beginOn(worker, isTakenOver)
        isTakenOver = true
      },
      onUpdate: (update) => this.apply(update as Update),
      onActivity: (activity) => onProgress({status: 'queued', activity}),
    })
    // On its way through the plugin, the refusal loses its code.
    return result.catch((error) => Promise.reject(refusal ?? error))
  }

  /** A plan's ready tasks all enter the queue at once, before any of them has spent anything. */
  private renewBudget({settings}: Payload): void {
    const {spending, task} = this.setting
    spending.refuseIfSpent(task.settings)
    Object.assign(settings, spending.remaining(task.settings))
  }

  private beginOn(worker: string, isTakenOver: boolean): void {
    const {record, onProgress, onNote} = this.setting
    if (isTakenOver) onNote(`The worker ${record.worker} lost the task, and ${worker} took it over.`)
    this.before = {...record}
    // Waiting in a queue is no part of a run's duration.
    onProgress({status: 'running', startedAt: record.startedAt ?? new Date().toISOString(), worker, activity: null})
    this.setting.onLaunch(null)
  }

  private async jobFor(prompt: string): Promise<Job> {
    const {site, store, task, record} = this.setting
    const {top, base, path} = site.state
    const start = await site.commit()
    const {agent, persona, access} = task
    // After a fallback, the conversation is with the vendor that took over.
    const vendor =
      record.attempts > 0 && record.vendor !== task.vendor.name
        ? record.vendor
        : [task.vendor.name, task.model].filter(Boolean).join('/')
    const payload: Payload = {
      version: MESSAGES_VERSION,
      agent,
      persona,
      prompt,
      access,
      settings: {...task.settings, repairs: this.repairsLeft},
      vendor: vendor === ANY_VENDOR ? null : vendor,
      workspace: relative(top, task.workspace),
      root: isInside(store.root, top) ? relative(top, store.root) : '',
      base,
      start,
      conversation: this.conversation,
    }
    return {
      key: basename(path),
      worker: record.worker ?? task.worker,
      vendors: vendorsOf(task),
      commits: [...new Set([base, start])],
      payload,
    }
  }

  private apply({facts, events, log}: Update): void {
    const {journal} = this.setting
    if (log) journal.writeLog(Buffer.from(log, 'base64'))
    if (events) journal.writeEvents(events)
    if (facts) this.applyFacts(facts)
  }

  private applyFacts({notes, usage, attempts, checks, refusals, ...current}: Facts): void {
    const {before} = this
    for (const note of notes) this.setting.onNote(note)
    this.setting.onProgress({
      ...current,
      usage: addUsage(before.usage, usage),
      attempts: before.attempts + attempts,
      checks: [...before.checks, ...checks.map((check) => ({...check, attempt: before.attempts + check.attempt}))],
      refusals: [...before.refusals, ...refusals],
    })
  }
}
