import {existsSync} from 'node:fs'
import {basename, join} from 'node:path'
import type {Variables} from '../base/environment.js'
import {isInside} from '../base/paths.js'
import {slugOf} from '../base/slug.js'
import {type Difference, NO_DIFFERENCE} from '../git/changes.js'
import {describeDeparture, readHead} from '../git/head.js'
import {completeLanding} from '../landing/complete.js'
import {type Checks, type Landed, type LandOptions, land} from '../landing/land.js'
import type {PlannedTask} from '../plan/plan.js'
import {findGitTop} from '../project/root.js'
import {recordDifference} from '../store/difference.js'
import type {WorkState} from '../store/record.js'
import type {TaskSpec} from '../store/task-spec.js'
import {withChanges} from '../worktrees/change.js'
import {type UnmergedWork, unmergedNeeds} from '../worktrees/lineage.js'
import {mergeWithCheckout} from '../worktrees/merge-with-checkout.js'
import {worktreeEnv} from '../worktrees/provision/environment.js'
import {releaseWorktree} from '../worktrees/release.js'
import {Work, type WorkOptions} from '../worktrees/work.js'
import {baselineOf} from './baseline.js'
import {hasChecks} from './checks.js'
import type {RunContext} from './context.js'
import {portsRule} from './variables.js'
import type {WorkingCopy} from './working-copy.js'

const RULES = `You work in a git worktree of your own, and your changes are merged for you. Stay in it and on its commit. Do not use
git stash: the stash is shared with the user's checkout.`

type Task = Pick<PlannedTask, 'spec' | 'continuation'>

/** The agent works in a worktree, and its changes reach the checkout only by landing. */
export class InWorktree implements WorkingCopy {
  readonly workspace: string
  readonly root: string
  readonly env: Variables
  readonly rules: string
  readonly work: Work
  /** Nothing at all was changed in it, so the next task can have it. */
  private isAsNew = false
  private readonly earlier: UnmergedWork[]
  private readonly task: Task
  private readonly context: RunContext

  private constructor(work: Work, earlier: UnmergedWork[], task: Task, context: RunContext) {
    const {top, path} = work.state
    const {root} = context.store
    this.work = work
    this.earlier = earlier
    this.task = task
    this.context = context
    this.rules = `${RULES} ${portsRule(context.port)}`
    this.env = worktreeEnv({checkout: top, worktree: path})
    this.workspace = work.mirror(task.spec.workspace)
    this.root = isInside(root, top) ? work.mirror(root) : path
  }

  /** Goes on with `held`, whose lock the caller has, or else starts from the checkout. Nothing is on disk yet. */
  static async open(task: Task, held: WorkState | undefined, context: RunContext): Promise<InWorktree> {
    const {store, scratch, checkouts} = context
    const top = findGitTop(task.spec.workspace) as string
    const onState = (work: WorkState): void => context.emit({type: 'work', work})
    const options: WorkOptions = {scratch, checkouts, onState}
    const earlier = await unmergedNeeds(store, context.record, top, {scratch, checkouts})
    // With no work left from before, a resume needs only the same folder again.
    const hasWork = held && (held.result !== null || existsSync(held.path))
    const name = held ? slugOf(basename(held.path)) : newWorktreeName(task.spec)
    const work = hasWork ? await Work.of(held, options) : await Work.begin(top, name, earlier, options)
    onState(work.state)
    if (hasWork) await work.recover()
    return new InWorktree(work, earlier, task, context)
  }

  async prepare(): Promise<string | undefined> {
    const {spec, continuation} = this.task
    // A task for a worker needs no files here until it comes back.
    if (continuation?.work || !spec.policy.executor) await this.ensureWorktree()
    return continuation?.work?.heldBy ? this.catchUp() : undefined
  }

  async ensureWorktree(): Promise<void> {
    const {spec} = this.task
    const {launcher, emit} = this.context
    const runsNothingHere = spec.policy.executor !== null && !hasChecks(spec.policy)
    for (const text of await this.work.ensureWorktree(spec.workspace, runsNothingHere ? undefined : launcher.shell))
      emit({type: 'note', text})
  }

  afterTurn(): Promise<void> {
    return this.work.returnToBase()
  }

  async tree(): Promise<string> {
    return (await this.work.snapshot()).tree
  }

  async difference(): Promise<Difference> {
    return this.work.difference(await this.tree())
  }

  async history(): ReturnType<WorkingCopy['history']> {
    const {work} = this
    const {top, path, base} = work.state
    const {exact} = await work.base()
    const changes = await work.repository.changesBetween(exact, await this.tree())
    return {
      changedFiles: changes.map((change) => join(path, change.path)),
      atBaseline: baselineOf(
        {top, workspace: this.task.spec.workspace},
        async () => ({commit: base, exact}),
        this.context,
      ),
    }
  }

  async land(checks?: Checks): Promise<Landed | undefined> {
    const {work, earlier} = this
    const {spec, continuation} = this.task
    if (spec.target.kind === 'none') return {conflicts: []}
    const maySpare = !continuation && !spec.policy.executor && earlier.length === 0
    this.isAsNew = maySpare && (await work.worktree.isAsNew(work.state.base))
    if (!this.isAsNew) return this.merge({checks})
    this.context.emit({type: 'landed'})
    return {conflicts: []}
  }

  /** Lands the work in the checkout, whatever the task's target. */
  async merge(options: Pick<LandOptions, 'checks' | 'isAskedFor' | 'withMarkers'>): Promise<Landed | undefined> {
    const {work, earlier, context} = this
    const {workspace, target} = this.task.spec
    await this.work.returnToBase()
    const writer = context.writers.enter(workspace)
    const head = target.kind === 'checkout' ? target.head : undefined
    const {signal, store} = context
    return land(work, {...options, run: context, root: store.root, earlier, head, signal}).finally(writer.leave)
  }

  async close(): Promise<void> {
    const {work, context} = this
    const {store, record} = context
    if (this.isAsNew) {
      recordDifference(store, context, NO_DIFFERENCE)
      const purpose = {workspace: this.task.spec.workspace, commit: work.state.base, tree: (await work.base()).exact}
      await work.checkout.spares.keep(work.worktree, purpose)
      return context.emit({type: 'worktree-removed'})
    }
    if (record.merged && record.owner.landing) return completeLanding(store, work, context, record.owner.landing)
    await this.work.returnToBase()
    await releaseWorktree(work, context, store.root)
    recordDifference(store, context, await work.heldDifference())
  }

  /** Brings a resumed worktree up to the checkout as it is now. Conflicts are the agent's to resolve. */
  private async catchUp(): Promise<string | undefined> {
    const {work} = this
    const {repository, checkout} = work
    const {target} = this.task.spec
    await this.work.returnToBase()
    // The work is for the branch that the user has left.
    if (target.kind === 'checkout' && target.head && describeDeparture(target.head, await readHead(repository.top)))
      return undefined
    const now = await checkout.locked(() => checkout.snapshot(work.scratch))
    const start = await withChanges(repository, now.exact, this.earlier)
    if (start.conflicts.length > 0) return undefined
    const own = await work.snapshot()
    const base = (await work.base()).exact
    const {tree, conflicts} = await mergeWithCheckout(work, own.tree, start.tree, now)
    const open = [...new Set([...work.unresolved(), ...conflicts])]
    if (start.tree !== base || !work.state.result) await work.rebase(own, {tree: start.tree, checkout: now}, tree, open)
    if (open.length === 0) return undefined
    return `Others changed these files while you did, and both versions are now in them between conflict markers, or the others' alone where a file cannot hold markers. Resolve that first, keeping what both meant: ${open.join(', ')}`
  }
}

function newWorktreeName({id}: TaskSpec): string {
  return `${slugOf(id.replace(/[^\w-]/g, '').slice(0, 30)) || 'task'}-${Math.random().toString(36).slice(2, 10)}`
}
