import {bareAgent} from '../agents/definition.js'
import {OmaError} from '../base/errors.js'
import {shellWord} from '../base/text.js'
import {isFinished, type Run, type RunRecord} from '../runs/record.js'
import type {RunStore} from '../runs/store.js'
import type {TaskRequest} from '../tasks/request.js'
import {addUsage, NO_USAGE} from '../vendors/adapters/usage.js'
import type {Access} from '../vendors/contract.js'
import {withAnswers} from './carry-out.js'
import type {Turn} from './dialogue.js'
import {readStoredTask} from './stored-task.js'

const GO_ON = 'Continue the task from where you left off.'

/** A task that continues a run's conversation, with all that the run had: vendors forget most of it on a resume. */
export function resumeRequest(store: RunStore, run: RunRecord, prompt = GO_ON, access?: Access): TaskRequest {
  const runs = store.runsOf(run.session)
  const inThread = runs.filter(({vendorSession}) => vendorSession !== null && vendorSession === run.vendorSession)
  const busy = runs.find(
    (other) => !isFinished(other) && (other.id === run.id || other.resumedFrom === run.id || inThread.includes(other)),
  )
  if (busy) {
    const hint = `Wait for it with "oma run:wait ${shellWord(busy.id)}", or stop it.`
    throw new OmaError('usage', `${busy.id} is still at work in this conversation.`, hint)
  }
  const task = readStoredTask(store, run)
  const thread = run.vendorSession
    ? {id: run.vendorSession, usage: inThread.map(({usage}) => usage).reduce(addUsage, NO_USAGE)}
    : null
  const isSameVendor = run.vendor === task.vendor.name
  return {
    agent: bareAgent({name: task.agent.name, prompt: task.persona, tools: task.agent.tools}),
    prompt,
    workspace: task.workspace,
    vendor: isSameVendor && task.model ? `${run.vendor}/${task.model}` : run.vendor,
    access: access ?? task.access,
    timeoutMs: task.timeoutMs,
    idleTimeoutMs: task.idleTimeoutMs,
    resumes: {run: run.id, vendor: run.vendor, conversation: {thread, turns: turnsUpTo(store, run, runs)}},
  }
}

function turnsUpTo(store: RunStore, last: Run, runs: Run[]): Turn[] {
  const byId = new Map(runs.map((run) => [run.id, run]))
  const chain = new Set<Run>([last])
  for (const run of chain) {
    const earlier = byId.get(run.resumedFrom ?? '')
    if (earlier) chain.add(earlier)
  }
  return [...chain].reverse().map((run) => {
    const needed = run.needs.flatMap((task) => byId.get(`${run.session}/${task}`) ?? [])
    return {prompt: withAnswers(readStoredTask(store, run).prompt, needed), answer: run.answer}
  })
}
