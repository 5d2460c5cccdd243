import {mkdirSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {bareAgent} from '../agents/definition.js'
import {OmaError} from '../base/errors.js'
import {isInside, MEGABYTE} from '../base/files.js'
import {slugOf} from '../base/slug.js'
import {withTempFolder} from '../base/temp-folder.js'
import type {Host, Job, JobResult} from '../executors/contract.js'
import {
  type Facts,
  MESSAGES_VERSION,
  type Payload,
  type Report,
  SHARED_FACTS,
  type Update,
} from '../executors/messages.js'
import {lendVerifyConfig} from '../executors/verify-config.js'
import {Repository} from '../git/repository.js'
import type {Project} from '../project/project.js'
import {readEvents, readRunFile} from '../runs/follow.js'
import type {Outcome, RunRecord, WorkState} from '../runs/record.js'
import {RunStore} from '../runs/store.js'
import {Work} from '../worktrees/work.js'
import {newWorktreePath, Worktree} from '../worktrees/worktree.js'
import {makePlan} from './make-plan.js'
import type {Plan} from './plan.js'
import {type Supervision, supervise} from './supervisor.js'

const FACTS_EVERY_MS = 200
const MAX_LOG_BYTES = 16 * MEGABYTE

/** Carries out a job as a plan of one task, in a worktree of the worker's repository. `project` gives the vendors. */
export async function perform(
  project: Project,
  job: Job,
  {repository, signal, onUpdate}: Parameters<Host['perform']>[1],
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
    {sessionPrefix: 'session', access},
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
  const stranded = await strandedWork(state)
  if (stranded.length === 0) await worktree.remove()
  rmSync(store.sessionDir(record.session), {recursive: true, force: true})
  const {status, reason, message, answer, exitCode, vendorSession: id} = record
  const outcome: Outcome =
    stranded.length > 0
      ? {
          status: 'failed',
          reason: 'conflict',
          answer,
          message: `The changes in ${stranded.join(', ')} belong to another repository, and stay on the worker in ${path}.`,
        }
      : {status, reason, message, answer, exitCode}
  const report: Report = {
    outcome,
    facts: factsOf(record),
    thread: id ? {id, usage: record.owner?.threadUsage ?? record.usage} : null,
  }
  return {commit: state.branch ? (state.result as string) : record.attempts > 0 ? payload.base : payload.start, report}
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

function factsOf(record: RunRecord): Facts {
  return Object.fromEntries(SHARED_FACTS.map((key) => [key, record[key]])) as Facts
}

/** Only when they have changed, since an agent can be quiet for minutes. */
function relayFacts(record: RunRecord, send: (update: Update) => void): NodeJS.Timeout {
  let last: string | undefined
  return setInterval(() => {
    const facts = factsOf(record)
    const text = JSON.stringify(facts)
    if (text !== last) send({facts})
    last = text
  }, FACTS_EVERY_MS)
}

async function relayEvents(store: RunStore, record: RunRecord, send: (update: Update) => void): Promise<void> {
  for await (const events of readEvents(store, record, {follow: true})) if (events.length > 0) send({events})
}

async function relayLog(store: RunStore, record: RunRecord, send: (update: Update) => void): Promise<void> {
  let sent = 0
  for await (const chunk of readRunFile(store, record, 'log', {follow: true})) {
    send({log: chunk.toString('base64')})
    sent += chunk.length
    if (sent > MAX_LOG_BYTES)
      return send({log: Buffer.from('\n[The rest of the log was not sent, for its size.]\n').toString('base64')})
  }
}

function strandedWork(state: WorkState): Promise<string[]> {
  return withTempFolder(async (scratch) => {
    const work = await Work.of(state, {scratch, onState() {}})
    return work.worktree.isReady ? work.worktree.strandedWork(await work.snapshot(), state.base) : []
  })
}
