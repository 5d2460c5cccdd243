import {spawn} from 'node:child_process'
import {once} from 'node:events'
import {fstatSync} from 'node:fs'
import {Socket} from 'node:net'
import {json} from 'node:stream/consumers'
import {type ErrorCode, messageOf, OmaError} from '../base/errors.js'
import {inPackage} from '../base/package-root.js'
import {bindExecutors} from '../plan/make-plan.js'
import type {Plan} from '../plan/plan.js'
import {inheritedMarkers} from '../process/tree.js'
import type {Project} from '../project/project.js'
import type {RunRecord} from '../store/record.js'
import {VendorRegistry} from '../vendors/registry.js'
import {supervise} from './supervisor.js'

const LAUNCH_PATIENCE_MS = 2000
const HAND_OVER_FD = 3

const NESTED_NOTE =
  "An agent started this run, so it is stopped when that agent's own run ends. Wait for it with run:wait."

type Reply = {records: RunRecord[]} | {code: ErrorCode; message: string; hint: string}

/** Hands the plan to a copy of oma in a session of its own, and returns once that has started the first runs. */
export async function superviseDetached(plan: Plan): Promise<RunRecord[]> {
  if (inheritedMarkers().length > 0) for (const task of plan.tasks) task.notes.push(NESTED_NOTE)
  // The shell leaves at once, so the supervisor is no descendant: some MCP clients end all those of their servers.
  const command = [process.execPath, inPackage('bin', 'run.js'), 'run:supervise']
  const child = spawn('/bin/sh', ['-c', '"$@" &', 'oma', ...command], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  })
  await once(child, 'spawn')
  // Not Node's IPC channel, which stops keeping this process alive once the shell has left.
  const socket = child.stdio[HAND_OVER_FD] as Socket
  const reply = await (json(socket.end(JSON.stringify(plan))) as Promise<Reply>).catch(
    (): Reply => ({
      code: 'internal',
      message: 'The background supervisor died as it started.',
      hint: 'Run without --no-wait to see why.',
    }),
  )
  if ('records' in reply) return reply.records
  throw new OmaError(reply.code, reply.message, reply.hint)
}

/** The other side of `superviseDetached`. */
export async function superviseForParent(project: Project): Promise<void> {
  if (!fstatSync(HAND_OVER_FD).isSocket())
    throw new OmaError('usage', 'Only oma itself runs this command.', 'Start background work with --no-wait.')
  // The runs go on when the parent has already gone.
  const socket = new Socket({fd: HAND_OVER_FD, allowHalfOpen: true}).on('error', () => {})
  const plan = (await json(socket.iterator({destroyOnReturn: false}))) as Plan
  let hasReplied = false
  const reply = (message: Reply): void => {
    if (!hasReplied) socket.end(JSON.stringify(message))
    hasReplied = true
  }
  try {
    // Adapters and executors are code, and did not travel with the plan.
    const registry = await VendorRegistry.load(project)
    for (const choice of plan.tasks.flatMap((task) => (task.settings.executor ? [] : [task, ...task.fallback])))
      choice.vendor = registry.named(choice.vendor.name)
    await bindExecutors(project, plan.tasks)
    const {records, done} = supervise(plan, () => {
      const isLaunching = ({status, owner, worker}: RunRecord): boolean =>
        status === 'running' && !owner?.process && !worker
      if (!hasReplied && !records.some(isLaunching)) setImmediate(() => records.some(isLaunching) || reply({records}))
    })
    // Preparing a worktree can take long, and the ids are known already.
    setTimeout(() => reply({records}), LAUNCH_PATIENCE_MS).unref()
    await done
    reply({records})
  } catch (error) {
    const {code, hint} =
      error instanceof OmaError ? error : {code: 'internal' as const, hint: 'Run without --no-wait to see more.'}
    reply({code, message: messageOf(error), hint})
  }
}
