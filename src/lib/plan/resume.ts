import {bareAgent} from '../agents/definition.js'
import {OmaError} from '../base/errors.js'
import {shellWord} from '../base/text.js'
import {isFinished, type Run, type RunRecord, withoutResumed} from '../store/record.js'
import type {RunStore} from '../store/store.js'
import {readStoredTask, taskHere} from '../store/task-spec.js'
import {withAnswers} from '../tasks/prompts.js'
import type {TaskRequest} from '../tasks/request.js'
import type {Access} from '../vendors/contract.js'
import {ANY_VENDOR} from '../vendors/registry.js'
import {addUsage, NO_USAGE} from '../vendors/usage.js'
import type {Conversation} from './plan.js'

const GO_ON = 'Continue the task from where you left off.'
const REPAIR = 'Fix the cause, without weakening a check or a test. Then give your whole report again.'

/** Makes the tasks that continue a session's runs, with all that those had: vendors forget most of it on a resume. */
export class Resumer {
  private readonly store: RunStore
  private readonly runs: RunRecord[]
  private readonly byId: Map<string, RunRecord>
  /** In place of each run's own. */
  private readonly access: Access | undefined

  constructor(store: RunStore, session: string, access?: Access) {
    this.store = store
    this.runs = store.runsOf(session)
    this.byId = new Map(this.runs.map((run) => [run.id, run]))
    this.access = access
  }

  /** A run that never reached its vendor starts over; any other goes on in its conversation. */
  forRun(run: RunRecord, prompt?: string): TaskRequest {
    const needed = this.neededBy(run)
    const waitingFor = needed.find(({status}) => status !== 'completed')
    if (waitingFor) {
      throw new OmaError(
        'usage',
        `${run.id} needs ${waitingFor.task}, which did not complete.`,
        `Finish the whole session: oma run:resume ${shellWord(run.session)}`,
      )
    }
    return this.requestFor(run, prompt, [])
  }

  /** Every task that has not completed, in its old place in the graph. */
  forSession(): TaskRequest[] {
    const open = withoutResumed(this.runs).filter(({status}) => status !== 'completed')
    const positions = new Map(open.map((run, position) => [run, position]))
    return open.map((run) =>
      this.requestFor(
        run,
        undefined,
        this.neededBy(run).flatMap((needed) => positions.get(needed) ?? []),
      ),
    )
  }

  private requestFor(run: RunRecord, prompt: string | undefined, needs: number[]): TaskRequest {
    const path = run.owner?.work?.path
    const inThread = this.runs.filter(
      ({vendorSession}) => vendorSession !== null && vendorSession === run.vendorSession,
    )
    const inWorktree = this.runs.filter(({owner}) => path !== undefined && owner?.work?.path === path)
    const busy = [run, this.latestOf(run), ...inThread, ...inWorktree].find((other) => !isFinished(other))
    if (busy)
      throw new OmaError(
        'usage',
        `${busy.id} is still at work.`,
        `Wait for it with "oma run:wait ${shellWord(busy.id)}", or stop it.`,
      )

    const task = taskHere(this.store, run)
    const chain = this.chainTo(run)
    const said = chain.filter(({attempts}) => attempts > 0)
    const last = said.at(-1)
    const isUnsaid = last !== run
    const vendor = last?.vendor ?? task.vendor.name
    return {
      agent: bareAgent({...task.agent, prompt: task.persona}),
      prompt: isUnsaid
        ? [task.prompt, prompt].filter(Boolean).join('\n\n')
        : (prompt ?? (run.reason === 'check' ? `${run.message}\n\n${REPAIR}` : GO_ON)),
      needs,
      workspace: task.workspace,
      vendor:
        vendor === ANY_VENDOR
          ? undefined
          : [vendor, vendor === task.vendor.name && task.model].filter(Boolean).join('/'),
      access: this.access ?? task.access,
      notes: !this.access && task.access === 'full' ? ['It keeps the full access that the first run was given.'] : [],
      // A task that had to be kept apart from others still has to be.
      settings: {
        ...task.settings,
        ...(task.access === 'read-only' && {repairs: undefined}),
        ...(task.isolated && {isolation: 'worktree'}),
      },
      resumes: {
        run: run.id,
        stem: task.id ?? task.stem,
        vendor,
        startTree: last?.status === 'completed' ? undefined : last?.owner?.startTree,
        worker: last?.worker ?? null,
        needsEarlier: this.neededBy(run).flatMap((needed) => (needed.status === 'completed' ? needed.task : [])),
        conversation: {thread: last ? this.threadOf(last) : null, turns: said.map((earlier) => this.turnOf(earlier))},
        work: task.root === this.store.root ? (inWorktree.at(-1)?.owner?.work ?? task.work) : null,
      },
    }
  }

  private threadOf({vendorSession: id}: Run): Conversation['thread'] {
    const inThread = this.runs.filter(({vendorSession}) => vendorSession === id)
    // A run that crashed has no total, but its own figures add to the one before.
    const total = (sum: typeof NO_USAGE, {owner, usage}: RunRecord): typeof NO_USAGE =>
      owner?.threadUsage ?? addUsage(sum, usage)
    return id ? {id, usage: inThread.reduce(total, NO_USAGE)} : null
  }

  private turnOf(run: RunRecord): Conversation['turns'][number] {
    return {prompt: withAnswers(readStoredTask(this.store, run).prompt, this.neededBy(run)), answer: run.answer}
  }

  /** From the first run of the conversation to this one. */
  private chainTo(last: RunRecord): RunRecord[] {
    const chain = new Set([last])
    for (const run of chain) chain.add(this.byId.get(run.resumedFrom ?? '') ?? run)
    return [...chain].reverse()
  }

  /** The runs that now speak for the tasks that this one needs. */
  private neededBy(run: Run): RunRecord[] {
    const needed = run.needs.flatMap((task) => this.byId.get(`${run.session}/${task}`) ?? [])
    return needed.map((earlier) => (earlier.status === 'completed' ? earlier : this.latestOf(earlier)))
  }

  private latestOf(first: RunRecord): RunRecord {
    // Runs are in order of creation, so one pass follows the whole line of resumes.
    return this.runs.reduce((latest, run) => (run.resumedFrom === latest.id ? run : latest), first)
  }
}
