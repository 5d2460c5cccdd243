import {statIfPresent} from '../base/files.js'
import type {Attempt} from '../conversation/attempt.js'
import {Dialogue, type DialogueSetting} from '../conversation/stream-session.js'
import type {Outcome, OwnedRecord, Run} from '../store/record.js'
import type {Gate} from './checks.js'
import type {Labour} from './run-task.js'
import type {Site} from './site.js'

export interface LocalSetting extends DialogueSetting {
  record: OwnedRecord
  site: Site
  gate: Gate | undefined
}

/** The attempt loop: launch, judge, fall back, check, repair. */
export class LocalLabour implements Labour {
  repairsLeft: number
  private readonly dialogue: Dialogue
  private readonly setting: LocalSetting

  constructor(setting: LocalSetting) {
    const {task, site} = setting
    this.setting = setting
    this.dialogue = new Dialogue({
      ...setting,
      env: site.env,
      task: {...task, workspace: site.workspace, persona: [task.persona, site.rules].filter(Boolean).join('\n\n')},
    })
    this.repairsLeft = task.settings.repairs
  }

  async workUntilChecked(firstPrompt: string): Promise<Outcome> {
    const {record, site, gate, onProgress} = this.setting
    for (let prompt = firstPrompt; ; ) {
      const attempt = await this.dialogue.say(prompt)
      const {outcome} = attempt
      record.owner.threadUsage = this.dialogue.conversation.thread?.usage
      if (outcome.status !== 'completed') return {...outcome, answer: outcome.answer ?? record.answer}
      onProgress({answer: outcome.answer, exitCode: outcome.exitCode ?? null})
      await site.settle?.()
      if (await wasDenied(attempt, record, site)) {
        return {
          status: 'failed',
          reason: 'denied',
          message: `${record.vendor} refused the agent's edits, and nothing was changed.`,
        }
      }
      if (!gate || (await gate.pass())) return outcome
      if (this.repairsLeft-- === 0) return gate.failure
      prompt = gate.askForRepair()
    }
  }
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

/** For where git cannot tell. It walks the whole folder, so it is only for rare questions. */
async function hasFileChangedSince(workspace: string, since: string): Promise<boolean> {
  const {glob} = await import('tinyglobby')
  const ignore = ['**/.git', '**/node_modules', '**/.serena', '**/.agents/results']
  const files = await glob('**', {cwd: workspace, dot: true, absolute: true, followSymbolicLinks: false, ignore})
  return files.some((file) => (statIfPresent(file)?.ctimeMs ?? 0) >= Date.parse(since))
}
