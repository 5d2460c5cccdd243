import {OmaError} from '../base/errors.js'
import {shellWord} from '../base/text.js'
import type {Trees} from '../git/convert.js'
import {describeDeparture, type Head, isMoving, readHead} from '../git/head.js'
import {withMergeLock} from '../git/locks.js'
import type {Recorder} from '../store/run-change.js'
import {checkoutTarget} from '../transaction/checkout-journal.js'
import {newTransactionId, transact} from '../transaction/transaction.js'
import {type Change, isEmptyChange, withChanges} from '../worktrees/change.js'
import {workInOtherRepositories} from '../worktrees/leftovers.js'
import type {UnmergedWork} from '../worktrees/lineage.js'
import {mergeWithCheckout} from '../worktrees/merge-with-checkout.js'
import type {Work} from '../worktrees/work.js'
import type {Snapshot} from '../worktrees/worktree.js'

/** Each is a full run of the checks or a full write, so a checkout that never rests must end them. */
const MAX_ROUNDS = 5

export interface Checks {
  /** The exact tree on which they last passed. */
  passedTree(): string | null
  /** Runs them in the worktree. */
  pass(): Promise<boolean>
}

export interface LandOptions {
  run: Recorder
  /** The project that has the run's record. */
  root: string
  checks?: Checks
  /** Unmerged work that this builds on. It comes along. */
  earlier: UnmergedWork[]
  /** Where the user stood when the task was planned. */
  head?: Head
  /** The user has asked for this merge, and so for it to go to the branch that they are on now. */
  isAskedFor?: boolean
  /** Writes conflict markers into the checkout instead of refusing. */
  withMarkers?: boolean
  signal: AbortSignal
}

/** The files that now hold conflict markers. */
export type Landed = {conflicts: string[]}

/** The checks have not seen this tree, so the worktree must first be brought to it. */
type Unchecked = {checkout: Trees; base: string; tree: string}

/**
 * Brings the work into the checkout as uncommitted changes: all of it, or nothing. What goes in is exactly a tree that
 * passed the checks; if the checkout moved, the worktree follows it and is checked again. Returns undefined when they
 * then fail, and throws on a conflict. After a landing, the caller runs `completeLanding`.
 */
export function land(work: Work, options: LandOptions): Promise<Landed | undefined> {
  options.run.emit({type: 'phase', phase: 'landing', activity: 'Waiting to merge'})
  // The queue is held through the checks, or each landing would send all the others back to be checked again.
  return withMergeLock(work.state.top, () => new Landing(work, options).run(), options.signal)
}

class Landing {
  private readonly work: Work
  private readonly options: LandOptions

  constructor(work: Work, options: LandOptions) {
    this.work = work
    this.options = options
  }

  async run(): Promise<Landed | undefined> {
    const {work} = this
    const {run, checks, earlier} = this.options
    for (let round = 0; round < MAX_ROUNDS; round++) {
      run.emit({type: 'phase', phase: 'landing', activity: 'Merging'})
      const own = await work.snapshot()
      const change = await this.mergeableChange(own)
      if (isEmptyChange(change) && earlier.length === 0) {
        this.begin(null, change)
        run.emit({type: 'landed'})
        return {conflicts: []}
      }
      const step = await work.checkout.locked(() => this.write(change))
      if ('conflicts' in step) return step
      await work.rebase(own, {tree: step.base, checkout: step.checkout}, step.tree)
      if (!(await checks?.pass())) return undefined
    }
    throw this.held(
      `The checkout changed again each of the ${MAX_ROUNDS} times that the merged result was checked.`,
      'When it is at rest',
    )
  }

  private async mergeableChange(own: Snapshot): Promise<Change> {
    const {work} = this
    const change = await work.changeIn(own)
    const stranded = await workInOtherRepositories(own, change.before)
    if (stranded.length > 0) {
      const message = `The changes in ${stranded.join(', ')} belong to another repository, and cannot be merged.`
      throw new OmaError('conflict', message, `They are in ${work.state.path}.`)
    }
    const unresolved = this.options.withMarkers ? [] : work.unresolved()
    if (unresolved.length > 0) throw this.conflict(`There are still conflict markers in ${unresolved.join(', ')}.`)
    return change
  }

  /** When the user saves a file in the middle of it, the checkout is read and merged again. */
  private async write(change: Change): Promise<Landed | Unchecked> {
    const {repository, checkout, scratch, state} = this.work
    const {run, root, checks, earlier, signal} = this.options
    const distrusted: string[] = []
    for (let round = 1; ; round++) {
      const head = await this.acceptedHead()
      const now = await checkout.snapshot(scratch, distrusted)
      const {base, tree, conflicts} = await this.merge(now, change)
      if (checks && tree !== checks.passedTree() && conflicts.length === 0) return {checkout: now, base, tree}
      signal.throwIfAborted()
      const id = newTransactionId()
      this.begin(id, change)
      const {obstacle, changed, notes} = await transact(checkoutTarget(state.top), {
        repository,
        id,
        head,
        run: {root, session: run.record.session, task: run.record.task},
        from: now.exact,
        to: tree,
        permissions: Object.assign({}, ...[...earlier, change].map(({permissions}) => permissions)),
        linksFrom: state.path,
      })
      run.emit({type: obstacle ? 'landing-closed' : 'landed'})
      for (const text of notes) run.emit({type: 'note', text})
      if (!obstacle) return {conflicts}
      if (!changed || round === MAX_ROUNDS)
        throw this.held(`The checkout cannot take its changes: ${obstacle}.`, 'Clear that up, then')
      distrusted.push(...changed)
    }
  }

  private async merge(checkout: Trees, change: Change): Promise<{base: string; tree: string; conflicts: string[]}> {
    const {repository} = this.work
    const start = await withChanges(repository, checkout.exact, this.options.earlier)
    if (start.conflicts.length > 0) {
      const message = `The tasks that it needs conflict with the checkout in ${start.conflicts.join(', ')}.`
      throw new OmaError('conflict', message, 'Merge them first.')
    }
    const {tree, conflicts} = await mergeWithCheckout(this.work, change.after, start.tree, checkout)
    if (conflicts.length > 0 && !this.options.withMarkers)
      throw this.conflict(`Its changes conflict with the checkout in ${conflicts.join(', ')}.`)
    return {base: start.tree, tree, conflicts}
  }

  /** Uncommitted changes would end up on another branch, or be thrown away by an `--abort`. */
  private async acceptedHead(): Promise<Head> {
    const {head, isAskedFor} = this.options
    const now = await readHead(this.work.state.top)
    const start = head ?? {branch: now.branch, operation: null}
    // A merge that the user asks for goes to any branch, and into an operation that the task was started in.
    const expected = isAskedFor
      ? {branch: now.branch, operation: isMoving(now) ? start.operation : now.operation}
      : {branch: start.branch, operation: isMoving(now) ? null : start.operation}
    const departure = describeDeparture(expected, now)
    if (departure)
      throw this.held(`Nothing was merged, because ${departure}.`, 'When the checkout is where the work belongs')
    return now
  }

  /** Tells the record first, so that whoever finds it after a crash knows which transaction to look for. */
  private begin(id: string | null, change: Change): void {
    const {run, earlier} = this.options
    const {base, result} = this.work.state
    run.emit({
      type: 'landing-begun',
      landing: {
        id,
        from: {base, exactBase: change.before},
        own: {task: run.record.task, tree: change.after, tip: result},
        earlier: earlier.map(({task, after, tip}) => ({task, tree: after, tip})),
      },
    })
  }

  private conflict(message: string): OmaError {
    const run = shellWord(this.options.run.record.id)
    const hint = `Have the agent resolve it with "oma run:resume ${run}", or do it yourself after "oma run:merge ${run} --markers".`
    return new OmaError('conflict', message, hint)
  }

  private held(message: string, when: string): OmaError {
    return new OmaError('conflict', message, `${when}: oma run:merge ${shellWord(this.options.run.record.id)}`)
  }
}
