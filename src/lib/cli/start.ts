import {EXIT} from '../base/errors.js'
import {printable} from '../base/text.js'
import {makePlan, type PlanOptions} from '../plan/make-plan.js'
import type {Plan} from '../plan/plan.js'
import {previewOf} from '../plan/preview.js'
import {exitCodeAfter} from '../process/signals.js'
import type {Project} from '../project/project.js'
import type {RunRecord} from '../store/record.js'
import {reportOn} from '../store/select.js'
import {RunStore} from '../store/store.js'
import {superviseDetached} from '../supervisor/detach.js'
import {supervise} from '../supervisor/supervisor.js'
import type {TaskRequest} from '../tasks/request.js'
import {renderPreviews} from '../views/preview.js'
import {showProgress} from '../views/progress.js'
import {planSummary} from '../views/summary.js'
import type {Reply} from './base-command.js'
import {type RunFlags, settingsOf} from './run-flags.js'
import {chainReply, planReply, runReply} from './run-replies.js'

export interface StartOptions extends Pick<PlanOptions, 'session' | 'sessionPrefix' | 'concurrency'> {
  project: Project
  flags: RunFlags
  /** Whether the command answers with one run, with a session of them, or with a session and its last answer. */
  shape: 'run' | 'plan' | 'chain'
}

/** Plans the tasks, then shows, detaches or supervises them, as the run flags say. */
export async function startWork(
  requests: TaskRequest[],
  {project, flags, shape, ...options}: StartOptions,
): Promise<Reply> {
  const plan = await makePlan(project, requests, {
    ...options,
    agents: flags.agents,
    vendor: flags.model,
    access: flags.access,
    settings: settingsOf(flags),
    dryRun: flags['dry-run'],
  })
  if (flags['dry-run']) return previewReply(plan, shape)

  const store = new RunStore(project.root)
  const replyFor = (records: RunRecord[]): Reply =>
    shape === 'run'
      ? runReply(records[0] as RunRecord)
      : (shape === 'chain' ? chainReply : planReply)(reportOn(store, records))
  if (flags['no-wait']) {
    const records = await superviseDetached(plan)
    const ids = [(records[0] as RunRecord).session, ...records.map(({id}) => id)]
    const {data, exitCode} = replyFor(records)
    return {
      data,
      text: () => printable(ids.join('\n')),
      aside: (paint) => planSummary(records, paint),
      exitCode: exitCode === EXIT.stillRunning ? EXIT.done : exitCode,
    }
  }

  let records: RunRecord[] = []
  const progress = await showProgress(() => records)
  try {
    const supervision = supervise(plan, progress.changed)
    records = supervision.records
    const signal = await supervision.done
    return {...replyFor(records), ...(signal && {exitCode: exitCodeAfter(signal)})}
  } finally {
    progress.close()
  }
}

function previewReply(plan: Plan, shape: StartOptions['shape']): Reply {
  const runs = plan.tasks.map(previewOf)
  const session = 'id' in plan.session ? plan.session.id : null
  const dir = session && new RunStore(plan.root).sessionDir(session)
  return {
    data: shape === 'run' ? runs[0] : {session, dir, ok: true, runs},
    text: (paint) => renderPreviews(runs, paint),
  }
}
