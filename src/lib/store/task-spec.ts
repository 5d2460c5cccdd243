import {join, relative} from 'node:path'
import {OmaError} from '../base/errors.js'
import {displayPath, isInside} from '../base/paths.js'
import {shellWord} from '../base/text.js'
import type {PlannedTask} from '../plan/plan.js'
import type {Run, RunRecord} from './record.js'
import type {RunStore} from './store.js'

/** What a run was asked to do, as its task file keeps it for a resume. */
export interface StoredTask extends Omit<PlannedTask, 'vendor' | 'fallback' | 'conversation' | 'executor'> {
  vendor: {name: string}
  /** Where the project was when the task was planned. */
  root: string
}

/** The vendor's overrides stay out, since `isolation_env` can hold a key. */
export function toStoredTask(
  {conversation: _conversation, fallback: _fallback, executor: _executor, vendor, ...task}: PlannedTask,
  root: string,
): StoredTask {
  return {...task, vendor: {name: vendor.name}, root}
}

/** The task, to go on with in this project. Its stored paths may lead to the project that this one is a copy of. */
export function taskHere(store: RunStore, run: RunRecord): StoredTask {
  const task = readStoredTask(store, run)
  if (task.root === store.root) return task
  const work = run.owner?.work
  if (work && !run.merged) {
    throw new OmaError(
      'storage',
      `${run.id} ran in ${task.root}, and the project has been moved or copied since.`,
      work.branch
        ? `Take its work with: git diff --binary ${work.base.slice(0, 12)} ${shellWord(work.branch)} | git apply`
        : `Its worktree is ${work.path}.`,
    )
  }
  const isInProject = isInside(task.workspace, task.root)
  return {...task, workspace: isInProject ? join(store.root, relative(task.root, task.workspace)) : task.workspace}
}

export function readStoredTask(store: RunStore, run: Run): StoredTask {
  try {
    const task = store.readClaim(run) as StoredTask
    const texts = [task.prompt, task.persona, task.root, task.workspace, task.agent.name]
    if (texts.every((text) => typeof text === 'string') && task.settings) return task
  } catch {
    // The same error serves a file that is missing, cut short or of another shape.
  }
  throw new OmaError(
    'storage',
    `Cannot read ${displayPath(store.pathOf(run, 'task'))}.`,
    'Start the task anew with agent:spawn.',
  )
}
