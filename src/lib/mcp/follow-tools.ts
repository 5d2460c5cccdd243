import * as z from 'zod/mini'
import {findRun, findRuns, listRuns} from '../api/read.js'
import {described, offset, optional, waitSeconds} from './inputs.js'
import {listReport, runReport, targetReport} from './reports.js'
import {defineTool} from './tool.js'
import {waitWithin} from './wait.js'

const RECENT_RUNS = 20
const annotations = {readOnlyHint: true, openWorldHint: false}

export const status = defineTool({
  name: 'status',
  description:
    'See how the runs of a session stand, without their answers. With wait_seconds it returns as soon as all have ended; use that instead of polling. A status is queued, running, completed, failed, stopped, skipped or crashed.',
  annotations,
  input: {
    target: optional(z.string(), `A session id or a run id. Default: the project's ${RECENT_RUNS} newest runs.`),
    wait_seconds: waitSeconds,
    offset,
  },
  async run({target, wait_seconds, offset = 0}, call) {
    const {store} = call
    if (target === undefined) {
      const runs = await waitWithin(call, (await listRuns(store, RECENT_RUNS)).runs.reverse(), wait_seconds)
      return listReport(runs, offset, runs.length > 0 ? "Call output with a run's id." : 'There are no runs yet.')
    }
    const before = await findRuns(store, target)
    const after = await waitWithin(call, before, wait_seconds)
    // Runs may have joined the session meanwhile.
    return targetReport(
      target,
      after !== before && target === before[0].session ? await findRuns(store, target) : after,
      offset,
    )
  },
})

export const output = defineTool({
  name: 'output',
  description:
    "Get one run's answer, with its status, checks and changes. With wait_seconds it returns as soon as the run ends; if it is still running then, call again. Only the status completed means that the task succeeded. A long answer comes in pages.",
  annotations,
  input: {run: described(z.string(), 'A run id (session/task).'), wait_seconds: waitSeconds, offset},
  async run({run: id, wait_seconds, offset}, call) {
    const run = await findRun(call.store, id)
    const [ended = run] = await waitWithin(call, [run], wait_seconds)
    return runReport(call.project.root, ended, offset)
  },
})
