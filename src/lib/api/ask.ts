import {askAgainPrompt, type Reading} from '../answers/read-answer.js'
import type {Project} from '../project/project.js'
import type {RunRecord} from '../store/record.js'
import {RunStore} from '../store/store.js'
import type {TaskRequest} from '../tasks/request.js'
import {resumptionOf} from './resume.js'
import {type StartOptions, startPlan} from './start.js'

const MAX_ASKS = 3

export interface Question<Value> {
  task: TaskRequest
  read(answer: string): Reading<Value>
}

/** `run` is the last one. If it completed and there is a `problem`, none of its answers could be read. */
export type Reply<Value> = Reading<Value> & {run: RunRecord}

/** Runs a task for the value in its answer. An answer that cannot be read is asked for again, in the same conversation. */
export async function askForValue<Value>(
  project: Project,
  {task, read}: Question<Value>,
  {signal, ...place}: Pick<StartOptions, 'session' | 'sessionPrefix' | 'signal'>,
): Promise<Reply<Value>> {
  let next: {requests: TaskRequest[]} & typeof place = {requests: [task], ...place}
  for (let asks = 1; ; asks++) {
    signal?.throwIfAborted()
    const {requests, session, sessionPrefix} = next
    const {records, done} = await startPlan(project, requests, {session, sessionPrefix, signal})
    await done
    signal?.throwIfAborted()
    const run = records()[0] as RunRecord
    if (run.status !== 'completed') return {run, problem: run.message ?? `Its run is ${run.status}.`}
    const reading = read(run.answer ?? '')
    if ('value' in reading || asks === MAX_ASKS) return {run, ...reading}
    next = await resumptionOf(new RunStore(project.root), run.id, {prompt: askAgainPrompt(reading.problem)})
  }
}
