import {Journal} from '../runs/journal.js'
import {markerOf, type Outcome, type Run, type RunOwner, type RunRecord} from '../runs/record.js'
import type {RunStore} from '../runs/store.js'
import {scratchDirOf} from '../runs/temp-files.js'
import type {Attempt, AttemptSetting} from './attempt.js'
import {Dialogue} from './dialogue.js'
import type {PlannedTask} from './plan.js'
import {hasFileChangedSince, startCountingChanges} from './workspace-changes.js'

export interface Assignment extends Pick<AttemptSetting, 'signal' | 'onLaunch' | 'onProgress'> {
  store: RunStore
  task: PlannedTask
  record: RunRecord & {owner: RunOwner}
  /** The completed runs that this one needs. */
  needed: Run[]
}

/** Takes one task from its prompt to its outcome. */
export async function carryOut(assignment: Assignment): Promise<Outcome> {
  const {store, task, record, signal, onLaunch, onProgress} = assignment
  const scratchDir = scratchDirOf(record.owner)
  const journal = new Journal(store, record)
  const counter =
    task.access === 'read-only' ? undefined : await startCountingChanges(task.workspace, scratchDir, signal)
  let attempt: Attempt
  try {
    if (signal.aborted) return signal.reason
    const onNote = (note: string): void => onProgress({notes: [...record.notes, note]})
    const dialogue = new Dialogue({
      task,
      marker: markerOf(record.owner),
      scratchDir,
      journal,
      signal,
      onLaunch,
      onProgress,
      onNote,
    })
    attempt = await dialogue.say(withAnswers(task.prompt, assignment.needed))
    onProgress({answer: attempt.outcome.answer ?? null})
  } finally {
    onProgress({changes: counter ? await counter.finish() : {files: 0, added: 0, removed: 0}})
    await journal.close()
  }
  if (!(await wasDenied(attempt, record))) return attempt.outcome
  const message = `${task.vendor.name} refused the agent's edits, and nothing was changed.`
  return {...attempt.outcome, status: 'failed', reason: 'denied', message}
}

export function withAnswers(prompt: string, needed: Run[]): string {
  if (needed.length === 0) return prompt
  const answers = needed.map(({task, agent, answer}) => `## ${task} (${agent})\n\n${answer || 'It gave no answer.'}`)
  return [prompt, '# Answers from the tasks before this one', ...answers].join('\n\n')
}

/** Vendors report success when every edit was refused. */
async function wasDenied({outcome, seen}: Attempt, run: Run): Promise<boolean> {
  if (outcome.status !== 'completed' || run.access === 'read-only' || !seen.editRefused || seen.editSucceeded)
    return false
  // Without a tool that could have written, a change in the workspace is someone else's.
  if (!seen.otherToolRan) return true
  return run.changes ? run.changes.files === 0 : !(await hasFileChangedSince(run.workspace, run.startedAt as string))
}
