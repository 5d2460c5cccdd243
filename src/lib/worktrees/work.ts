import {existsSync, readFileSync} from 'node:fs'
import {dirname, join, relative} from 'node:path'
import {OmaError} from '../base/errors.js'
import {statIfPresent} from '../base/files.js'
import {git} from '../git/git.js'
import {type Merge, Repository, type Snapshot, UNCOMMITTED_MESSAGE} from '../git/repository.js'
import type {Shell} from '../process/shell.js'
import type {WorkState} from '../store/record.js'
import {newWorktreePath} from './location.js'
import {useSpare} from './spares.js'
import {Worktree} from './worktree.js'

export interface WorkSetting {
  scratch: string
  /** Called whenever the state changes, before anything depends on it, so that a crash finds it in the record. */
  onState?(state: WorkState): void
}

/** The trees before and after a piece of work. */
export interface Change {
  before: string
  after: string
}

/** What one task does apart from the checkout: a worktree, the commit that it started from, and a branch to keep it on. */
export class Work {
  readonly repository: Repository
  readonly worktree: Worktree
  readonly scratch: string
  state: WorkState
  private readonly onState: WorkSetting['onState']

  private constructor(repository: Repository, state: WorkState, {scratch, onState}: WorkSetting) {
    this.repository = repository
    this.worktree = new Worktree(repository, state.path)
    this.state = state
    this.scratch = scratch
    this.onState = onState
  }

  static async of(state: WorkState, setting: WorkSetting): Promise<Work> {
    const repository = await Repository.at(state.top)
    // The state comes from a record, which a cloned repository could bring, and the path may be deleted.
    if (
      dirname(state.path) !== dirname(newWorktreePath(state.top, 'x')) ||
      !/^[0-9a-f]+$/.test(state.base + (state.result ?? ''))
    ) {
      throw new OmaError(
        'storage',
        `${state.path} is not one of oma's worktrees for this checkout.`,
        `Was the project moved? Its work is on the branch ${state.branch}.`,
      )
    }
    return new Work(repository, state, setting)
  }

  /** Starts from the checkout as it is now, with the `earlier` changes that have not reached it yet. */
  static async begin(top: string, name: string, earlier: Change[], setting: WorkSetting): Promise<Work> {
    const repository = await Repository.at(top)
    const now = await repository.startingPoint(setting.scratch)
    const start = await withChanges(repository, now.tree, earlier)
    if (start.conflicts.length > 0) {
      throw new OmaError(
        'conflict',
        `The tasks that this one needs conflict in ${start.conflicts.join(', ')}.`,
        'Merge them first with run:merge.',
      )
    }
    const base = start.tree === now.tree ? now.commit : await repository.commitOnHead(start.tree, UNCOMMITTED_MESSAGE)
    return new Work(
      repository,
      {top, path: newWorktreePath(top, name), base, result: null, branch: null, conflicts: []},
      setting,
    )
  }

  /** The same folder in the worktree. */
  mirror(folder: string): string {
    return join(this.state.path, relative(this.state.top, folder))
  }

  /** Makes the worktree, or makes it again from the branch. Returns notes for the user. */
  async ensureWorktree(workspace: string, shell: Shell | undefined): Promise<string[]> {
    const {worktree, state} = this
    const tip = await this.branchTip()
    if (!worktree.isReady) {
      if (existsSync(state.path) && state.result) {
        throw new OmaError(
          'storage',
          `${state.path} is no longer a worktree.`,
          'Move it away, and oma makes it again from the branch.',
        )
      }
      if (existsSync(state.path)) await worktree.remove()
      const commit = tip ?? state.result ?? state.base
      if (await useSpare({workspace, commit}, state.path)) return []
      return worktree.create(commit, this.mirror(workspace), shell)
    }
    if (tip && state.result && tip !== state.result) await this.takeUp(tip, state.result)
    return []
  }

  snapshot(): Promise<Snapshot> {
    return this.worktree.snapshot(this.scratch)
  }

  async baseTree(): Promise<string> {
    return this.treeOf(this.state.base)
  }

  /** From the worktree when it is there, so that edits made after the run count; else from the branch. */
  async change(): Promise<Change> {
    const tip = await this.branchTip()
    const isFromWorktree = this.worktree.isReady && (!tip || tip === this.state.result)
    const after = isFromWorktree
      ? (await this.snapshot()).tree
      : await this.treeOf(tip ?? this.state.result ?? this.state.base)
    return {before: await this.baseTree(), after}
  }

  /** Puts the work on top of `newBase`, where it gives `merged`. */
  async rebase(now: Snapshot, newBase: string, merged: string, conflicts: string[] = []): Promise<void> {
    const base = await this.repository.commitOnHead(newBase, UNCOMMITTED_MESSAGE)
    const obstacle = await this.worktree.moveTo(now, merged, base)
    if (obstacle)
      throw new OmaError(
        'conflict',
        `The worktree cannot be brought up to date: ${obstacle}`,
        `Look at ${this.state.path}.`,
      )
    this.update({base, conflicts})
  }

  /**
   * An agent that switches to another commit takes the user's uncommitted work out of its files, and a merge would read
   * that as its wish to delete it. This puts its own changes back on the base.
   */
  async returnToBase(): Promise<void> {
    const {repository, worktree, state} = this
    const shared = worktree.isReady ? await worktree.strayedFrom(state.base) : undefined
    if (shared === undefined) return
    const now = await this.snapshot()
    const from = shared ? await this.treeOf(shared) : await repository.git(['mktree'])
    const {tree, conflicts} = await repository.merge(from, await this.baseTree(), now.tree)
    const obstacle = await worktree.moveTo(now, tree, state.base)
    if (obstacle)
      throw new OmaError(
        'conflict',
        `The agent left the commit that it was given: ${obstacle}`,
        `Its work is in ${state.path}.`,
      )
    this.update({conflicts: [...state.conflicts, ...conflicts]})
  }

  /** Of the files that were left with conflict markers, those that still have some. */
  unresolved(): string[] {
    const hasMarkers = (path: string): boolean =>
      Boolean(statIfPresent(path)?.isFile()) && /^(<{7}|>{7}) /m.test(readFileSync(path, 'utf8'))
    return this.state.conflicts.filter((file) => hasMarkers(join(this.state.path, file)))
  }

  /** Points the branch at a commit. A new branch gets the first of the names that is free. */
  async keep(result: string, names: string[]): Promise<void> {
    const {branch} = this.state
    if (branch) {
      await this.repository.git(['update-ref', `refs/heads/${branch}`, result])
      return this.update({result})
    }
    for (const name of names) {
      // The empty old value makes git refuse a branch that exists.
      const isMade = await this.repository.git(['update-ref', `refs/heads/${name}`, result, '']).then(
        () => true,
        () => false,
      )
      if (isMade) return this.update({result, branch: name})
    }
    throw new OmaError('storage', `The branch ${names[0]} could not be made.`, `The work is in ${this.state.path}.`)
  }

  /** The checkout has `tree` now, so it is no longer a change, and the branch can go. */
  async markMerged(tree: string): Promise<void> {
    const {branch} = this.state
    const base = await this.repository.commit(tree, undefined, 'Merged')
    if (this.worktree.isReady) await git(this.state.path, ['update-ref', '--no-deref', 'HEAD', base])
    this.update({base, result: null, branch: null, conflicts: []})
    // git refuses while someone has it checked out, and then it stays.
    if (branch) await this.repository.git(['branch', '--quiet', '-D', '--', branch]).catch(() => {})
  }

  private update(changes: Partial<WorkState>): void {
    this.state = {...this.state, ...changes}
    this.onState?.(this.state)
  }

  /** Someone committed to the branch since the run. */
  private async takeUp(tip: string, saved: string): Promise<void> {
    const now = await this.snapshot()
    const merged = await this.repository.merge(await this.treeOf(saved), now.tree, await this.treeOf(tip))
    const obstacle = merged.conflicts.join(', ') || (await this.worktree.moveTo(now, merged.tree, tip))
    if (obstacle)
      throw new OmaError(
        'conflict',
        `Both ${this.state.branch} and its worktree were changed: ${obstacle}`,
        `Undo one of the two; the worktree is ${this.state.path}.`,
      )
    this.update({result: tip})
  }

  private async branchTip(): Promise<string | undefined> {
    return this.state.branch ? this.repository.resolve(`refs/heads/${this.state.branch}`) : undefined
  }

  private treeOf(commit: string): Promise<string> {
    return this.repository.treeOf(commit)
  }
}

/** A tree with several changes merged into it in turn. It stops at the first conflict. */
export async function withChanges(repository: Repository, tree: string, changes: Change[]): Promise<Merge> {
  let merged: Merge = {tree, conflicts: []}
  for (const {before, after} of changes) {
    if (merged.conflicts.length === 0) merged = await repository.merge(before, merged.tree, after)
  }
  return merged
}
