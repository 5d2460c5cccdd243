import {mkdirSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {Alarm} from '../base/alarm.js'
import {deferred} from '../base/deferred.js'
import {formatDuration} from '../base/duration.js'
import {MEGABYTE} from '../base/units.js'
import {type Conversation, commandLineOf, type PlannedTask} from '../plan/plan.js'
import {launch} from '../process/launch.js'
import type {ProcessId} from '../process/table.js'
import type {Journal} from '../store/journal.js'
import type {Outcome, Run} from '../store/record.js'
import {blameOverride, type CommandLine} from '../vendors/command-line.js'
import {judgeExit, judgeVerdict} from './judge.js'
import {MAX_LINE_BYTES, Observer} from './observer.js'

/** How long a vendor may stay after its result. */
const LINGER_MS = 3000
/** One refusal can be a token being refreshed; vendors would go on retrying a bad key for minutes. */
const AUTH_RETRIES = 3
/** The unread event may have been the answer, which would then be missing without a word. */
const UNREAD_NOTE = `An event of more than ${MAX_LINE_BYTES / MEGABYTE} MB was not read, so the answer may be incomplete. The raw log has it.`

export interface AttemptSetting {
  task: PlannedTask
  prompt: string
  /** The vendor's thread to continue. */
  thread: Conversation['thread']
  /** With another vendor to go to, a rate limit is not waited out. */
  hasFallback: boolean
  marker: string
  env?: Record<string, string | undefined>
  scratchDir: string
  journal: Journal
  /** Its reason is the `Outcome` that the run gets. */
  signal: AbortSignal
  onLaunch(process: ProcessId): void
  onProgress(progress: Partial<Run>): void
  onNote(note: string): void
}

export interface Attempt {
  outcome: Outcome
  seen: Observer
  /** The vendor did not know the thread, or began another. */
  lostThread: boolean
}

/** Launches the vendor once and judges it. However that ends, none of its processes is left. */
export async function runAttempt(setting: AttemptSetting): Promise<Attempt> {
  const {task, thread, signal} = setting
  const commandLine = prepareLaunch(setting)
  const seen = new Observer(task.vendor.adapter.createReader(thread?.usage), setting.journal)
  const isInOtherThread = (): boolean => thread !== null && (seen.progress.vendorSession ?? thread.id) !== thread.id

  // The first decision stands. What a vendor prints while it is being ended is logged, but changes nothing.
  const {promise: decided, resolve: decide, reject: fail} = deferred<() => Outcome>()
  const interrupt = (outcome: Outcome): void => {
    // A program that has already left is judged by how it left.
    if (launched.hasExited()) return
    const final = seen.seemsDone ? judgeVerdict(seen) : outcome
    decide(() => final)
  }
  const cutShort = (outcome: Outcome): void =>
    interrupt(
      seen.retry
        ? {...outcome, message: `${outcome.message} ${task.vendor.name} was retrying: ${seen.retry.message}`}
        : outcome,
    )
  const {idleTimeoutMs} = task.settings
  const idleMessage = `${task.vendor.name} made no progress for ${formatDuration(idleTimeoutMs)}.`
  const alarms = {
    idle: new Alarm(idleTimeoutMs, () => cutShort({status: 'failed', reason: 'idle', message: idleMessage})),
    linger: new Alarm(LINGER_MS, () => interrupt(judgeVerdict(seen))),
  }

  const launched = launch({
    program: task.vendor.program as string,
    args: commandLine.args,
    cwd: task.workspace,
    env: {...setting.env, ...commandLine.env},
    stdin: commandLine.stdin,
    marker: setting.marker,
    onOutput(stream, chunk) {
      try {
        if (seen.read(stream, chunk)) alarms.idle.restart()
        setting.onProgress({...seen.progress, lastOutputAt: new Date().toISOString()})
      } catch (error) {
        fail(error)
      }
      if (isInOtherThread())
        interrupt({status: 'failed', reason: 'vendor_error', message: 'The vendor began another conversation.'})
      const isHopeless =
        seen.authRetriesInARow >= AUTH_RETRIES || (setting.hasFallback && seen.retry?.reason === 'rate_limit')
      if (isHopeless) interrupt({status: 'failed', reason: seen.retry?.reason, message: seen.retry?.message})
      if (seen.seemsDone) alarms.linger.start()
      else alarms.linger.cancel()
    },
  })
  alarms.idle.start()
  const onAbort = (): void => cutShort(signal.reason)
  signal.addEventListener('abort', onAbort)
  void launched.exit.then((exit) =>
    decide(() => {
      seen.finish(exit.started && !exit.signal ? exit.code : undefined)
      return withBlame(judgeExit(task.vendor.name, exit, seen), task, commandLine, seen)
    }),
  )

  try {
    if (launched.root) setting.onLaunch(launched.root)
    const outcome = (await decided)()
    return {
      outcome,
      seen,
      lostThread: isInOtherThread() || (seen.verdict?.type === 'failure' && seen.verdict.unknownSession === true),
    }
  } finally {
    const survivors = await launched.end()
    for (const alarm of Object.values(alarms)) alarm.cancel()
    signal.removeEventListener('abort', onAbort)
    if (survivors.length > 0) setting.onNote(`These processes could not be ended: ${survivors.join(', ')}.`)
    seen.finish()
    if (seen.recognised && seen.droppedLines > 0) setting.onNote(UNREAD_NOTE)
    setting.onProgress(seen.progress)
  }
}

function prepareLaunch({task, prompt, thread, scratchDir}: AttemptSetting): CommandLine {
  const commandLine = commandLineOf(task, scratchDir, prompt, thread)
  const files = Object.entries(commandLine.files)
  for (const folder of files.length > 0 ? [scratchDir, ...commandLine.folders] : commandLine.folders) {
    mkdirSync(folder, {recursive: true, mode: 0o700})
  }
  for (const [name, content] of files) writeFileSync(join(scratchDir, name), content, {mode: 0o600})
  return commandLine
}

function withBlame(outcome: Outcome, task: PlannedTask, commandLine: CommandLine, seen: Observer): Outcome {
  if (outcome.status === 'completed' || seen.recognised) return outcome
  const blame = blameOverride(task.vendor, commandLine, `${seen.stderrTail.text()}\n${outcome.message}`)
  return blame ? {...outcome, message: `${outcome.message}\n${blame}`} : outcome
}
