import {addUsage, NO_USAGE} from '../vendors/adapters/usage.js'
import type {Usage} from '../vendors/contract.js'
import {type Attempt, type AttemptSetting, runAttempt} from './attempt.js'

export interface Turn {
  prompt: string
  answer: string | null
}

/** What has been said to an agent so far. */
export interface Conversation {
  /** The vendor's own thread, with all that it has used. Null when there is none to continue. */
  thread: {id: string; usage: Usage} | null
  turns: Turn[]
}

export type DialogueSetting = Omit<AttemptSetting, 'prompt' | 'thread'>

/** Talks to an agent over one or more attempts, and keeps the run's totals across them. */
export class Dialogue {
  private conversation: Conversation
  private used = NO_USAGE
  private attempts = 0
  private readonly setting: DialogueSetting

  constructor(setting: DialogueSetting) {
    this.setting = setting
    this.conversation = setting.task.conversation ?? {thread: null, turns: []}
  }

  /** Continues the vendor's own thread. Where that cannot be done, it starts afresh from a recap, and says so. */
  async say(prompt: string): Promise<Attempt> {
    const {thread, turns} = this.conversation
    const {vendor} = this.setting.task
    const resumed = thread && vendor.adapter.resumes ? await this.attempt(prompt, thread) : undefined
    const isFresh = !resumed || (resumed.lostThread && !this.setting.signal.aborted)
    if (isFresh && turns.length > 0) {
      const why = resumed ? 'no longer knows the earlier conversation' : 'has no earlier conversation to continue'
      this.setting.onNote(`${vendor.name} ${why}, so it started afresh from the earlier prompts and answers.`)
    }
    const attempt = isFresh ? await this.attempt(recap(turns, prompt), null) : resumed
    const {vendorSession: id, usage = NO_USAGE} = attempt.seen.progress
    this.conversation = {
      thread: id ? {id, usage: addUsage((!isFresh && thread?.usage) || NO_USAGE, usage)} : null,
      turns: [...turns, {prompt, answer: attempt.outcome.answer ?? null}],
    }
    return attempt
  }

  private async attempt(prompt: string, thread: Conversation['thread']): Promise<Attempt> {
    const {onProgress} = this.setting
    const before = this.used
    onProgress({attempts: ++this.attempts})
    return runAttempt({
      ...this.setting,
      prompt,
      thread,
      onProgress: (progress) => {
        if (progress.usage) this.used = addUsage(before, progress.usage)
        onProgress({...progress, usage: this.used})
      },
    })
  }
}

function recap(turns: Turn[], prompt: string): string {
  if (turns.length === 0) return prompt
  const earlier = turns.map(
    (turn) =>
      `## You were asked\n\n${turn.prompt}\n\n## You answered\n\n${turn.answer || 'The work was cut off before an answer.'}`,
  )
  return ['# Earlier in this conversation', ...earlier, '# Now', prompt].join('\n\n')
}
