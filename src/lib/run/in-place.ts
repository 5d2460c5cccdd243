import {join} from 'node:path'
import type {Variables} from '../base/environment.js'
import {isInside} from '../base/paths.js'
import {type Difference, NO_DIFFERENCE, watchChanges} from '../git/changes.js'
import type {Repository} from '../git/repository.js'
import type {Landed} from '../landing/land.js'
import type {PlannedTask} from '../plan/plan.js'
import {findGitTop} from '../project/root.js'
import {recordDifference} from '../store/difference.js'
import {topAbove} from '../vendors/repository-top.js'
import {baselineOf} from './baseline.js'
import type {RunContext} from './context.js'
import {TURNS_VARIABLE, type Turn, takeTurn} from './turns.js'
import type {WorkingCopy} from './working-copy.js'
import type {Writer} from './writers.js'

/** The agent works in the checkout itself, so its changes are there as soon as it makes them. */
export class InPlace implements WorkingCopy {
  readonly workspace: string
  readonly root: string
  env: Variables = {}
  private readonly task: PlannedTask
  private readonly context: RunContext
  /** Undefined for a read-only run. */
  private writer: Writer | undefined
  private turn: Turn | undefined
  private repository: Repository | undefined
  private changesSinceStart: Awaited<ReturnType<typeof watchChanges>> = null

  constructor(task: PlannedTask, context: RunContext) {
    this.workspace = task.spec.workspace
    this.root = context.store.root
    this.task = task
    this.context = context
  }

  async prepare(): Promise<undefined> {
    const {workspace, context} = this
    const {policy} = this.task.spec
    const canWrite = policy.access !== 'read-only'
    if (canWrite && policy.isolation !== 'none') {
      this.turn = await takeTurn(workspace, context)
      this.env = {[TURNS_VARIABLE]: this.turn.names}
    }
    const writer = canWrite ? context.writers.enter(topAbove(this) ?? workspace) : undefined
    this.writer = writer
    const top = findGitTop(workspace)
    context.launcher.allowWrites([top ?? workspace, this.root])
    if (!top) return
    if (writer && !writer.sharesFolder)
      this.changesSinceStart = await watchChanges(topAbove(this) ?? workspace, context.scratch, context.signal)
    const needsHistory = policy.verify || policy.scope !== null
    if (needsHistory || policy.checks.length > 0)
      this.repository = await (await import('../git/repository.js')).Repository.open(top)
    // A resume answers for what the runs before it left unchecked, too.
    const tree = needsHistory && (this.task.continuation?.startTree ?? (await this.tree()))
    if (tree) context.emit({type: 'baseline', tree})
  }

  withOwnPaths(text: string): string {
    return text
  }

  async beforeTurn(): Promise<void> {}

  async afterTurn(): Promise<void> {}

  async tree(): Promise<string | null> {
    const {repository} = this
    if (!repository) return null
    // A checkout that git cannot record must not keep the checks from running.
    return repository
      .list(this.context.scratch)
      .then((listing) => repository.storedTree(listing))
      .catch(() => null)
  }

  async difference(): Promise<Difference | null> {
    const {writer} = this
    if (!writer) return NO_DIFFERENCE
    const found = writer.sharesFolder ? null : await this.changesSinceStart?.()
    return (!writer.sharesFolder && found) || null
  }

  async history(): ReturnType<WorkingCopy['history']> {
    const {repository, writer, workspace, context} = this
    const start = context.record.owner.startTree
    const now = start && (await this.tree())
    if (!repository || !start || !now) return {}
    const files = (await repository.changesBetween(start, now)).map(({path}) => join(repository.top, path))
    // Beside other writers, only what happened in its own workspace can be this run's doing.
    const ownFiles = writer?.hadCompany ? files.filter((file) => isInside(file, workspace)) : files
    return {
      changedFiles: writer ? ownFiles : [],
      atBaseline: baselineOf({top: repository.top, workspace}, {stored: start}, context),
    }
  }

  async land(): Promise<Landed> {
    return {conflicts: []}
  }

  async close(): Promise<void> {
    const difference = await this.difference().finally(() => {
      this.writer?.leave()
      this.turn?.end()
    })
    recordDifference(this.context.store, this.context, difference)
  }
}
