import {existsSync, readFileSync, rmSync} from 'node:fs'
import {dirname, join, relative} from 'node:path'
import {OmaError} from '../base/errors.js'
import {linkStat} from '../base/files.js'
import {type Difference, NO_DIFFERENCE} from '../git/changes.js'
import {type Trees, withStored} from '../git/convert.js'
import {onDisk} from '../git/names.js'
import {type Repository, UNCOMMITTED_MESSAGE} from '../git/repository.js'
import type {Shell} from '../process/shell.js'
import type {LandedWork, PendingMove, WorkState} from '../store/record.js'
import type {Permissions} from '../transaction/intent.js'
import {newTransactionId, recoverTransaction, transact} from '../transaction/transaction.js'
import {createBranch, deleteBranch, findBranchAt, moveBranch, removeStaleBranchLock, tipOf} from './branch.js'
import {type Change, withChanges} from './change.js'
import {Checkout, type Checkouts} from './checkout.js'
import {CommitTrees} from './commit-trees.js'
import {newWorktreePath} from './location.js'
import {setPermissions} from './permissions.js'
import {type Snapshot, Worktree} from './worktree.js'

export interface WorkOptions {
  scratch: string
  checkouts?: Checkouts
  /** Called whenever the state changes, before anything depends on it, so that a crash finds it in the record. */
  onState?(state: WorkState): void
}

/** What one task does apart from the checkout: a worktree, the commit that it started from, and a branch to keep it on. */
export class Work {
  readonly checkout: Checkout
  readonly repository: Repository
  readonly worktree: Worktree
  readonly scratch: string
  state: WorkState
  private readonly commits: CommitTrees
  private readonly onState: WorkOptions['onState']

  private constructor(checkout: Checkout, state: WorkState, {scratch, onState}: WorkOptions) {
    this.checkout = checkout
    this.repository = checkout.repository
    this.worktree = new Worktree(this.repository, state.path)
    this.commits = new CommitTrees(this.repository, scratch)
    this.state = state
    this.scratch = scratch
    this.onState = onState
  }

  static async of(state: WorkState, options: WorkOptions): Promise<Work> {
    // The state comes from a record, which a cloned repository could bring, and the path may be deleted.
    const ids = [state.base, state.result, state.exactBase, state.exactResult, state.move?.tree, state.move?.head]
    if (dirname(state.path) !== dirname(newWorktreePath(state.top, 'x')) || !/^[0-9a-f]+$/.test(ids.join(''))) {
      throw new OmaError(
        'storage',
        `${state.path} is not one of oma's worktrees for this checkout.`,
        `Was the project moved? Its work is on the branch ${state.branch}.`,
      )
    }
    return new Work(await Checkout.open(state.top, options.checkouts), state, options)
  }

  /** Starts from the checkout as it is now, with the `earlier` changes that have not reached it yet. */
  static async begin(top: string, name: string, earlier: Change[], options: WorkOptions): Promise<Work> {
    const checkout = await Checkout.open(top, options.checkouts)
    const {repository} = checkout
    const now = await checkout.startingPoint(options.scratch)
    const {tree, conflicts} = await withChanges(repository, now.exact, earlier)
    if (conflicts.length > 0) {
      const message = `The tasks that this one needs conflict in ${conflicts.join(', ')}.`
      throw new OmaError('conflict', message, 'Merge them first with run:merge.')
    }
    const {stored} = await withStored(repository, tree, now, options.scratch)
    const base = stored === now.stored ? now.commit : await repository.commitOnHead(stored, UNCOMMITTED_MESSAGE)
    const path = newWorktreePath(top, name)
    return new Work(checkout, {top, path, base, exactBase: tree, result: null, branch: null, conflicts: []}, options)
  }

  /** The same folder in the worktree. */
  mirror(folder: string): string {
    return join(this.state.path, relative(this.state.top, folder))
  }

  base(): Promise<Trees> {
    return this.commits.of(this.state.base, this.state.exactBase)
  }

  async snapshot(options?: {onlyToLook: boolean}): Promise<Snapshot> {
    // With a base of format 1, this is what finds out whether git converts files here.
    await this.base()
    return this.worktree.snapshot(this.scratch, options)
  }

  async changeIn({tree, files}: Snapshot): Promise<Change> {
    return {before: (await this.base()).exact, after: tree, permissions: this.worktree.chosenPermissions(files)}
  }

  /** From the worktree when it is there, so that edits made after the run count; else from the branch. */
  async change(): Promise<Change & {tip: string | null}> {
    const {result, permissions = {}} = this.state
    const tip = (await tipOf(this.repository, this.state.branch)) ?? result
    if (this.worktree.isReady && tip === result) return {...(await this.changeIn(await this.snapshot())), tip}
    return {before: (await this.base()).exact, after: (await this.treesOf(tip)).exact, permissions, tip}
  }

  /** Those of the base, of the saved result, or of a commit that someone has made on top of that. */
  async treesOf(commit: string | null): Promise<Trees> {
    const {result, exactResult} = this.state
    const saved = result ? await this.commits.of(result, exactResult, await this.base()) : await this.base()
    return commit === null || commit === result ? saved : this.commits.of(commit, undefined, saved)
  }

  /** An exact tree that has come from the base, with its stored form. */
  async withStored(tree: string): Promise<Trees> {
    return this.commits.withStored(tree, await this.base())
  }

  /** From a base to an exact tree, as a patch. */
  async difference(
    tree: string,
    {base, exactBase}: Pick<WorkState, 'base' | 'exactBase'> = this.state,
  ): Promise<Difference> {
    const before = await this.commits.of(base, exactBase)
    return this.repository.difference(before.stored, (await this.commits.withStored(tree, before)).stored)
  }

  /** From the base to what was last saved on the branch. */
  async heldDifference(): Promise<Difference> {
    const {repository} = this
    const {base, result} = this.state
    return result
      ? repository.difference(await repository.treeOf(base), await repository.treeOf(result))
      : NO_DIFFERENCE
  }

  /** Makes the worktree, or makes it again from the branch. Returns notes for the user. */
  async ensureWorktree(workspace: string, shell: Shell | undefined): Promise<string[]> {
    const {worktree, state, checkout, scratch} = this
    const tip = (await tipOf(this.repository, state.branch)) ?? state.result
    if (worktree.isReady) {
      if (tip && tip !== state.result) await this.takeUp(tip)
      return []
    }
    if (worktree.isIncomplete) await worktree.remove()
    if (existsSync(state.path)) {
      const hint = 'Take from it what you need and remove it. oma then makes it again.'
      throw new OmaError('storage', `${state.path} is no longer a worktree.`, hint)
    }
    const [commit, trees] = [tip ?? state.base, await this.treesOf(tip)]
    if (tip && tip !== state.result) this.update({result: tip, exactResult: trees.exact})
    if (await checkout.spares.use({workspace, commit, tree: trees.exact}, state.path)) return []
    const permissions = checkout.restrictedFiles()
    const notes = await worktree.create({commit, trees, workspace: this.mirror(workspace), permissions, shell, scratch})
    setPermissions(state.path, state.permissions ?? {})
    return notes
  }

  /** Puts the work on top of `newBase`, an exact tree that has come from the checkout, where it gives `merged`. */
  async rebase(
    now: Snapshot,
    newBase: {tree: string; checkout: Trees},
    merged: string,
    conflicts: string[] = [],
  ): Promise<void> {
    const {exact, stored} = await this.commits.withStored(newBase.tree, newBase.checkout)
    const base = await this.repository.commitOnHead(stored, UNCOMMITTED_MESSAGE)
    await this.move(
      now,
      {tree: merged, head: base, next: {base, exactBase: exact, conflicts}},
      'The worktree cannot be brought up to date',
    )
  }

  /**
   * An agent that switches to another commit takes the user's uncommitted work out of its files, and a merge would read
   * that as its wish to delete it. This puts its own changes back on the base.
   */
  async returnToBase(): Promise<void> {
    const {repository, worktree, state} = this
    const shared = worktree.isReady ? await worktree.strayedFrom(state.base) : undefined
    if (shared === undefined) return
    const [now, base] = [await this.snapshot(), await this.base()]
    const from = shared ? (await this.commits.of(shared, undefined, base)).exact : await repository.emptyTree()
    const {tree, conflicts} = await repository.merge(from, base.exact, now.tree)
    const next = {conflicts: [...state.conflicts, ...conflicts]}
    await this.move(now, {tree, head: state.base, next}, 'The agent left the commit that it was given')
  }

  /** Gives the worktree the files of a tree, all or none, and changes the state with them. `failure` begins the error. */
  async move(now: Snapshot, to: Omit<PendingMove, 'id'>, failure: string): Promise<void> {
    const {repository, worktree} = this
    const id = now.tree === to.tree ? null : newTransactionId()
    this.update({move: {id, ...to}})
    const result =
      id === null ? undefined : await transact(worktree.target, {repository, id, from: now.tree, to: to.tree})
    await this.finishMove()
    if (result?.obstacle)
      throw new OmaError('conflict', `${failure}: ${result.obstacle}.`, `The work is in ${worktree.path}.`)
  }

  /** Clears up after a process that died while it was at work here. The caller holds the worktree's lock. */
  async recover(): Promise<void> {
    const {repository, worktree} = this
    const {result, branch} = this.state
    if (worktree.isReady) worktree.removeStaleLocks()
    if (branch) removeStaleBranchLock(repository, branch)
    else if (result) this.update({branch: (await findBranchAt(repository, result)) ?? null})
    await this.finishMove()
  }

  /** Of the files that were left with conflict markers, those that still have some. */
  unresolved(): string[] {
    const hasMarkers = (path: string | Buffer): boolean =>
      Boolean(linkStat(path)?.isFile()) && /^(<{7}|>{7}) /m.test(readFileSync(path, 'utf8'))
    return this.state.conflicts.filter((file) => hasMarkers(onDisk(this.state.path, file)))
  }

  /** Points the branch at a commit. A new branch gets the first of the names that is free. */
  async keep(result: string, exactResult: string, permissions: Permissions, names: string[]): Promise<void> {
    const {branch, result: tip} = this.state
    const hasMoved = branch !== null && (await moveBranch(this.repository, branch, tip, result))
    this.update({result, exactResult, permissions, branch: hasMoved ? branch : null})
    if (hasMoved) return
    const made = await createBranch(this.repository, names, result)
    if (!made)
      throw new OmaError('storage', `The branch ${names[0]} could not be made.`, `The work is in ${this.state.path}.`)
    this.update({branch: made})
  }

  /** The checkout has this work now, so it is no longer a change, and its branch can go. Safe to run again. */
  async markMerged({tree, tip}: LandedWork): Promise<void> {
    const {repository, worktree} = this
    const {branch} = this.state
    const base = await repository.commit((await this.withStored(tree)).stored, undefined, 'Merged')
    if (worktree.isReady) await worktree.detachAt(base)
    if (branch) await deleteBranch(repository, branch, tip)
    const nothingHeld = {result: null, exactResult: undefined, permissions: undefined, branch: null, conflicts: []}
    this.update({base, exactBase: tree, ...nothingHeld})
  }

  private async finishMove(): Promise<void> {
    const {worktree} = this
    const {move} = this.state
    if (!move) return
    const {journal} = worktree.target
    if (worktree.isReady) await recoverTransaction(worktree.target)
    const hasMoved = worktree.isReady && (move.id === null || journal.hasLanded(move.id))
    if (hasMoved) await worktree.adopt(move.tree, move.head, this.scratch)
    this.update({...(hasMoved && move.next), move: undefined})
    rmSync(journal.landedDir, {recursive: true, force: true})
  }

  /** Someone committed to the branch since the run. */
  private async takeUp(tip: string): Promise<void> {
    const {branch, result, path} = this.state
    const failure = `Both ${branch} and its worktree were changed`
    const [now, saved, latest] = [await this.snapshot(), await this.treesOf(result), await this.treesOf(tip)]
    const {tree, conflicts} = await this.repository.merge(saved.exact, now.tree, latest.exact)
    if (conflicts.length > 0)
      throw new OmaError(
        'conflict',
        `${failure}: ${conflicts.join(', ')}`,
        `Undo one of the two; the worktree is ${path}.`,
      )
    await this.move(now, {tree, head: tip, next: {result: tip, exactResult: latest.exact}}, failure)
  }

  private update(changes: Partial<WorkState>): void {
    this.state = {...this.state, ...changes}
    this.onState?.(this.state)
  }
}
