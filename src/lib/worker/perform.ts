import {mkdirSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {bareAgent} from '../agents/definition.js'
import {OmaError} from '../base/errors.js'
import {isInside} from '../base/paths.js'
import {slugOf} from '../base/slug.js'
import {firstFew} from '../base/text.js'
import {Repository} from '../git/repository.js'
import {makePlan} from '../plan/make-plan.js'
import type {Plan} from '../plan/plan.js'
import type {Project} from '../project/project.js'
import type {Host, Job, JobResult} from '../remote/contract.js'
import {MESSAGES_VERSION, type Payload, type Report, type Update} from '../remote/messages.js'
import {takeResultFiles} from '../remote/result-files.js'
import type {Outcome, RunRecord, WorkState} from '../store/record.js'
import {RunStore} from '../store/store.js'
import {type Supervision, supervise} from '../supervisor/supervisor.js'
import {newWorktreePath} from '../worktrees/location.js'
import {Worktree} from '../worktrees/worktree.js'
import {lendVerifyConfig} from './job-config.js'
import {clearWorktree, type Leftovers} from './leftovers.js'
import {recover} from './recover.js'
import {factsOf, relayEvents, relayFacts, relayLog} from './relay.js'

/** Carries out a job as a plan of one task, in a worktree of the worker's repository. `project` gives the vendors. */
export async function perform(
  project: Project,
  job: Job,
  {repository, signal, onUpdate, log = () => {}}: Parameters<Host['perform']>[1],
): Promise<JobResult> {
  const payload = job.payload as Payload
  if (payload.version !== MESSAGES_VERSION)
    throw new OmaError(
      'unsupported',
      'The worker and the submitter run versions of oma that do not fit.',
      'Upgrade both.',
    )
  const [root, workspace] = [payload.root, payload.workspace].map((folder) => folderIn(repository, folder)) as [
    string,
    string,
  ]
  await recover(repository, log)
  // The same folder for each job of a conversation, because vendors tie a thread to it.
  const path = newWorktreePath(repository, slugOf(job.key))
  const worktree = new Worktree(await Repository.at(repository), path)
  await worktree.remove()

  const {agent, persona, prompt, access, settings, conversation} = payload
  const work: WorkState = {
    top: repository,
    path,
    base: payload.base,
    result: payload.start,
    branch: null,
    conflicts: [],
  }
  const request = {
    agent: bareAgent({...agent, prompt: persona}),
    prompt,
    workspace,
    access,
    vendor: payload.vendor ?? undefined,
  }
  const plan = await makePlan(
    project,
    [{...request, settings: {...settings, isolation: 'worktree', merge: false, executor: null}}],
    {access},
  )
  const tasks = plan.tasks.map((task) => ({...task, persona, conversation, work, isOnWorker: true}))
  const returnConfig = await lendVerifyConfig(repository, root, payload)
  const {records, done} = start({...plan, root, tasks, session: {prefix: 'job'}}, signal, returnConfig)
  const record = records[0] as RunRecord
  const store = new RunStore(root)
  const ticker = relayFacts(record, onUpdate)
  await Promise.all([done, relayEvents(store, record, onUpdate), relayLog(store, record, onUpdate)]).finally(() =>
    clearInterval(ticker),
  )

  const state = record.owner?.work ?? work
  const commit = state.branch ? (state.result as string) : record.attempts > 0 ? payload.base : payload.start
  const resultFiles = takeResultFiles(root)
  const left = await clearWorktree(state, commit)
  rmSync(store.sessionDir(record.session), {recursive: true, force: true})
  const {vendorSession: id} = record
  const facts = factsOf(record)
  // The submitter must know what was spent before it grants this worker another job.
  onUpdate({facts} satisfies Update)
  const report: Report = {
    outcome: outcomeOf(record, left, path),
    facts: {...facts, notes: [...facts.notes, ...notesOn(left)]},
    thread: id ? {id, usage: record.owner?.threadUsage ?? record.usage} : null,
    resultFiles,
  }
  return {commit, report}
}

/** A run whose changes do not all travel has failed, whatever its agent did. */
function outcomeOf(record: RunRecord, left: Leftovers | undefined, worktree: string): Outcome {
  const {status, reason, message, answer, exitCode} = record
  if (!left)
    return {
      status: 'failed',
      reason: null,
      answer,
      message: `The worker could not commit the changes. They stay there, in ${worktree}, until a resume.`,
    }
  if (left.stranded.length === 0) return {status, reason, message, answer, exitCode}
  return {
    status: 'failed',
    reason: 'conflict',
    answer,
    message: `The changes in ${left.stranded.join(', ')} belong to another repository, and stay on the worker in ${left.folder}.`,
  }
}

function notesOn(left: Leftovers | undefined): string[] {
  if (!left?.ignored.length) return []
  const {ignored, folder} = left
  return [`git ignores these files, so they stay on the worker, in ${folder}: ${firstFew(ignored)}.`]
}

/** Calls `onUnderWay` once the agent is launched, or never will be. */
function start(plan: Plan, signal: AbortSignal, onUnderWay: () => void): Supervision {
  try {
    signal.throwIfAborted()
    return supervise(plan, onUnderWay, signal)
  } catch (error) {
    onUnderWay()
    throw error
  }
}

function folderIn(repository: string, relative: string): string {
  const folder = join(repository, relative)
  if (!isInside(folder, repository))
    throw new OmaError('invalid_input', `"${relative}" is not in the repository.`, 'Upgrade the submitter.')
  mkdirSync(folder, {recursive: true})
  return folder
}
