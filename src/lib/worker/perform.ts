import {mkdirSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {OmaError} from '../base/errors.js'
import {isInside} from '../base/paths.js'
import {slugOf} from '../base/slug.js'
import {firstFew} from '../base/text.js'
import {Repository} from '../git/repository.js'
import {makePlan} from '../plan/make-plan.js'
import type {Plan} from '../plan/plan.js'
import {requestOf} from '../plan/request-of.js'
import type {Project} from '../project/project.js'
import type {Host, Job, JobResult} from '../remote/contract.js'
import {MESSAGES_VERSION, type Payload, type Report} from '../remote/messages.js'
import {takeResultFiles} from '../remote/result-files.js'
import type {Outcome, OwnedRecord, RunRecord, WorkState} from '../store/record.js'
import {RunStore} from '../store/store.js'
import {STOPPED_ON_REQUEST, supervise} from '../supervisor/supervisor.js'
import {VendorRegistry} from '../vendors/registry.js'
import {newWorktreePath} from '../worktrees/location.js'
import {Worktree} from '../worktrees/worktree.js'
import {configOfJob} from './job-config.js'
import {clearWorktree, type Leftovers} from './leftovers.js'
import {recover} from './recover.js'
import {ChangeRelay, relayEvents, relayLog} from './relay.js'
import {resultCommit} from './result-commit.js'

/** Carries out a job as a plan of one task, in a worktree of the worker's repository. `project` gives the vendors. */
export async function perform(
  project: Project,
  job: Job,
  {repository, signal, onUpdate, log = () => {}}: Parameters<Host['perform']>[1],
): Promise<JobResult> {
  const payload = refuseOtherVersion(job.payload as Payload)
  const root = folderIn(repository, payload.spec.root)
  await recover(repository, log)
  // The same folder for each job of a conversation, because vendors tie a thread to it.
  const path = newWorktreePath(repository, slugOf(job.key))
  await new Worktree(await Repository.open(repository), path).remove()
  const work: WorkState = {
    top: repository,
    path,
    base: payload.base,
    result: payload.start,
    branch: null,
    conflicts: [],
  }
  const registry = await VendorRegistry.load(project)
  const plan = {...(await planFor(project, registry, payload, work)), root}
  const config = await configOfJob(repository, root, payload)

  signal.throwIfAborted()
  const stopper = new AbortController()
  signal.addEventListener('abort', () => stopper.abort(new Error(STOPPED_ON_REQUEST)))
  const relay = new ChangeRelay(onUpdate)
  const {records, done} = await supervise(plan, {
    registry,
    plugins: project.plugins,
    config,
    signal: stopper.signal,
    onChange: (_record, change) => relay.add(change),
  })
  const [queued] = records() as [OwnedRecord]
  relay.add({type: 'vendor', vendor: queued.vendor, model: queued.model})
  for (const text of queued.notes) relay.add({type: 'note', text})
  const store = new RunStore(root)
  await Promise.all([done, relayEvents(store, queued, onUpdate), relayLog(store, queued, onUpdate)])

  const [record] = records() as [OwnedRecord]
  const state = record.owner.work ?? work
  const saved = state.branch ? (state.result as string) : record.attempts > 0 ? payload.base : payload.start
  const resultFiles = takeResultFiles(root)
  const left = await clearWorktree(state, saved)
  const commit = state.branch ? await resultCommit(state) : saved
  rmSync(store.sessionDir(record.session), {recursive: true, force: true})
  for (const text of notesOn(left)) relay.add({type: 'note', text})
  // The submitter must know what was spent before it grants this worker another job.
  relay.flush()
  const {vendorSession: id} = record
  const thread = id ? {id, usage: record.owner.threadUsage ?? record.usage} : null
  return {commit, report: {outcome: outcomeOf(record, left, path), thread, resultFiles} satisfies Report}
}

function refuseOtherVersion(payload: Payload): Payload {
  if (payload.version === MESSAGES_VERSION) return payload
  const older = payload.version > MESSAGES_VERSION ? 'worker' : 'submitter'
  throw new OmaError(
    'unsupported',
    `The worker and the submitter run versions of oma that do not fit: the worker reads jobs of version ${MESSAGES_VERSION}, and this one has version ${payload.version}.`,
    `Upgrade oma on the ${older}.`,
  )
}

function planFor(project: Project, registry: VendorRegistry, payload: Payload, state: WorkState): Promise<Plan> {
  const {spec, conversation} = payload
  const request = requestOf(spec)
  const task = {
    ...request,
    workspace: folderIn(state.top, spec.workspace),
    settings: {...request.settings, isolation: 'worktree' as const, executor: null},
    earlier: {id: spec.id, name: spec.name, needs: [], continuation: {conversation, work: {state, heldBy: null}}},
  }
  return makePlan(project, registry, [task], {access: spec.policy.access, sessionPrefix: 'job', session: null})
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

function folderIn(repository: string, relative: string): string {
  const folder = join(repository, relative)
  if (!isInside(folder, repository))
    throw new OmaError('invalid_input', `"${relative}" is not in the repository.`, 'Upgrade the submitter.')
  mkdirSync(folder, {recursive: true})
  return folder
}
