import {type Conversation, commandLineOf, type PlannedTask} from '../plan/plan.js'
import type {Spending} from '../run/spending.js'
import type {RunStore} from '../store/store.js'
import {recap} from '../tasks/prompts.js'
import type {VendorChoice} from '../vendors/choose-vendor.js'
import {addUsage, NO_USAGE} from '../vendors/usage.js'
import {type Attempt, type AttemptSetting, runAttempt} from './attempt.js'
import {isCoolingDown, isVendorsFault, noteOutcome} from './cooldown.js'

export interface DialogueSetting extends Omit<AttemptSetting, 'prompt' | 'thread' | 'hasFallback'> {
  store: RunStore
  spending: Spending
}

/** Talks to an agent over one or more attempts and vendors, and keeps the run's totals across them. */
export class Dialogue {
  conversation: Conversation
  private attempts = 0
  /** With the vendor that is in use, and the fallbacks that are left. */
  private task: PlannedTask
  private used = NO_USAGE
  private readonly setting: DialogueSetting

  constructor(setting: DialogueSetting) {
    this.setting = setting
    this.task = setting.task
    this.conversation = setting.task.conversation ?? {thread: null, turns: []}
  }

  /** Moves on to the next vendor when this one has a rate limit or a bad key. */
  async say(prompt: string): Promise<Attempt> {
    const {store, signal} = this.setting
    const hasRestedFallback = this.task.fallback.some((choice) => !isCoolingDown(store, choice))
    if (hasRestedFallback && !this.conversation.thread && isCoolingDown(store, this.task))
      this.fallBack('failed a moment ago')
    for (;;) {
      const before = this.conversation.turns
      const attempt = await this.sayToVendor(prompt)
      const {outcome, seen} = attempt
      noteOutcome(store, this.task, outcome)
      if (!isVendorsFault(outcome) || this.task.fallback.length === 0 || signal.aborted) return attempt
      // A turn in which nothing was done is not worth telling the next vendor about.
      if (!seen.editSucceeded && !seen.otherToolRan) this.conversation.turns = before
      this.fallBack(outcome.reason === 'auth' ? 'refused the login' : 'hit a rate limit')
    }
  }

  private fallBack(why: string): void {
    const {store, onNote, onProgress} = this.setting
    const {fallback, vendor} = this.task
    const next = fallback.find((choice) => !isCoolingDown(store, choice)) ?? (fallback[0] as VendorChoice)
    this.task = {
      ...this.task,
      vendor: next.vendor,
      model: next.model,
      fallback: fallback.filter((choice) => choice !== next),
    }
    this.conversation = {...this.conversation, thread: null}
    onProgress({vendor: next.vendor.name, model: next.model, vendorSession: null})
    const notes = [
      `${vendor.name} ${why}, so ${next.vendor.name} took over.`,
      next.note,
      ...commandLineOf(this.task, '', '', null).notes,
    ]
    for (const note of notes) if (note) onNote(note)
  }

  /** Continues the vendor's own thread. Where that cannot be done, it starts afresh from a recap, and says so. */
  private async sayToVendor(prompt: string): Promise<Attempt> {
    const {thread, turns} = this.conversation
    const {vendor} = this.task
    const resumed = thread && vendor.adapter.resumes ? await this.attempt(prompt, thread) : undefined
    const isFresh = !resumed || resumed.lostThread
    if (isFresh && turns.length > 0) {
      const why = resumed ? 'no longer knows the earlier conversation' : 'has no earlier conversation to continue'
      this.setting.onNote(`${vendor.name} ${why}, so it started afresh from the earlier prompts and answers.`)
    }
    const attempt = isFresh ? await this.attempt(recap(turns, prompt), null) : resumed
    const continued = isFresh ? null : thread
    const {vendorSession, usage = NO_USAGE} = attempt.seen.progress
    const id = vendorSession ?? continued?.id
    this.conversation = {
      thread: id ? {id, usage: addUsage(continued?.usage ?? NO_USAGE, usage)} : null,
      turns: [...turns, {prompt, answer: attempt.outcome.answer ?? null}],
    }
    return attempt
  }

  private async attempt(prompt: string, thread: Conversation['thread']): Promise<Attempt> {
    const {task} = this
    const {onProgress, signal, spending} = this.setting
    signal.throwIfAborted()
    spending.refuseIfSpent(task.settings)
    const before = this.used
    onProgress({attempts: ++this.attempts})
    return runAttempt({
      ...this.setting,
      task,
      prompt,
      thread,
      hasFallback: task.fallback.length > 0,
      onProgress: (progress) => {
        if (progress.usage) this.used = addUsage(before, progress.usage)
        onProgress({...progress, usage: this.used})
      },
    })
  }
}
