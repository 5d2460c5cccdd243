import type {PlannedTask} from '../plan/plan.js'
import type {Outcome} from '../store/record.js'
import type {Run} from '../store/run.js'
import type {WorkState} from '../store/work-state.js'
import {withAnswers} from '../tasks/prompts.js'
import {checkFailure, repairPrompt} from './check-results.js'
import {checksFor} from './checks.js'
import type {RunContext} from './context.js'
import {InPlace} from './in-place.js'
import {type CreateProducer, checked} from './producer.js'
import {closeWorkingCopy, type WorkingCopy} from './working-copy.js'

export interface Assignment {
  task: PlannedTask
  /** The completed runs that the task needs. */
  needed: Run[]
  createProducer: CreateProducer
}

/** Takes one task from its prompt to its outcome. */
export async function runTask(assignment: Assignment, context: RunContext): Promise<Outcome> {
  const {task} = assignment
  if (!task.spec.hasWorktree) return runIn(new InPlace(task, context), assignment, context)
  const {InWorktree} = await import('./in-worktree.js')
  const run = async (held?: WorkState): Promise<Outcome> =>
    runIn(await InWorktree.open(task, held, context), assignment, context)
  const work = task.continuation?.work
  if (!work) return run()
  const {withWorkLock} = await import('../git/locks.js')
  // A merge may have changed the work since the resume was planned.
  const latest = (): WorkState =>
    (work.heldBy && context.store.read(context.record.session, work.heldBy)?.owner?.work) || work.state
  return withWorkLock(work.state, () => run(latest()), context.signal)
}

async function runIn(copy: WorkingCopy, assignment: Assignment, context: RunContext): Promise<Outcome> {
  try {
    return await workUntilLanded(copy, assignment, context)
  } finally {
    await closeWorkingCopy(copy, context)
  }
}

/** The one loop of a run: work, check, land, and back to work when a check fails. */
async function workUntilLanded(copy: WorkingCopy, assignment: Assignment, context: RunContext): Promise<Outcome> {
  const {prompt, policy} = assignment.task.spec
  const briefing = await copy.prepare()
  const checks = checksFor(policy, copy, context)
  const producer = await assignment.createProducer(copy, checks)
  // An agent that had finished before its run was cut short is not asked again, unless there is a conflict for it.
  let candidate =
    context.record.owner.hasAnswered && !briefing
      ? await checked(copy, checks, context)
      : await producer.produce([briefing, withAnswers(prompt, assignment.needed)].filter(Boolean).join('\n\n'))
  for (;;) {
    const failsWhenMerged = candidate.outcome.status === 'completed' && !(await candidate.copy.land(checks))
    const outcome = failsWhenMerged ? checkFailure(context.record) : candidate.outcome
    if (outcome.reason !== 'check' || (context.record.owner.repairs ?? 0) >= policy.repairs) return outcome
    context.emit({type: 'repair'})
    context.log.writeEvents([{type: 'notice', message: 'Asking the agent for a repair.'}])
    candidate = await producer.produce(repairPrompt(context.record))
  }
}
