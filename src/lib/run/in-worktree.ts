import {existsSync} from 'node:fs'
import {basename, join} from 'node:path'
import {OmaError} from '../base/errors.js'
import {isInside} from '../base/paths.js'
import {slugOf} from '../base/slug.js'
import {type Difference, NO_DIFFERENCE} from '../git/changes.js'
import {type Checks, mergeBack} from '../landing/land.js'
import {findGitTop} from '../project/root.js'
import type {RunRecord, WorkState} from '../store/record.js'
import type {RunStore} from '../store/store.js'
import {markMerged, unmergedNeeds} from '../worktrees/lineage.js'
import {worktreeEnv} from '../worktrees/provision/environment.js'
import {branchNames, putAway} from '../worktrees/put-away.js'
import {keepAsSpare} from '../worktrees/spares.js'
import {type Change, Work, withChanges} from '../worktrees/work.js'
import {baselineOf} from './baseline.js'
import type {Site, SiteSetting} from './site.js'
import {enterAsWriter} from './writers.js'

const RULES = `You work in a git worktree of your own, and your changes are merged for you. Stay in it and on its commit. Do not use
git stash: the stash is shared with the user's checkout.`

export interface WorktreeSetting extends Omit<SiteSetting, 'task'> {
  store: RunStore
  task: Pick<SiteSetting['task'], 'workspace' | 'work'> & {settings: {merge: boolean}}
  /** Writes conflict markers into the checkout instead of refusing a merge. */
  withMarkers?: boolean
  /** More tasks may follow in this process, which removes the spare worktrees at its end. */
  maySpare?: boolean
  /** Nothing will run in the worktree, so it needs no dependencies. */
  isBare?: boolean
  /** Must reach the record before it returns. */
  onWork(state: WorkState): void
}

/** The agent works in a worktree, and its changes reach the checkout only by a merge. */
export class WorktreeSite implements Site {
  readonly workspace: string
  readonly root: string
  readonly env: Site['env']
  readonly rules = RULES
  briefing: string | undefined
  /** Files that were merged with conflict markers. */
  conflicts: string[] = []
  private isAsNew = false
  private delivered: Change | undefined
  private readonly work: Work
  private readonly earlier: {run: RunRecord; work: Work; change: Change}[]
  private readonly setting: WorktreeSetting

  private constructor(work: Work, earlier: WorktreeSite['earlier'], setting: WorktreeSetting) {
    this.work = work
    this.earlier = earlier
    this.setting = setting
    this.env = worktreeEnv({checkout: work.state.top, worktree: work.state.path})
    this.workspace = work.mirror(setting.task.workspace)
    this.root = isInside(setting.root, work.state.top) ? work.mirror(setting.root) : work.state.path
  }

  /** Nothing is on disk until `prepare`, after which `close` must be called. */
  static async of(setting: WorktreeSetting): Promise<WorktreeSite> {
    const {store, record, task, scratch} = setting
    const top = findGitTop(task.workspace) as string
    const earlier = await unmergedNeeds(store, record, top, scratch)
    const workSetting = {scratch, onState: setting.onWork}
    const name = `${slugOf(record.task.replace(/[^\w-]/g, '').slice(0, 30)) || 'task'}-${Math.random().toString(36).slice(2, 10)}`
    // With no work left from before, a resume needs only the same folder again.
    const hasWork = task.work && (task.work.result !== null || existsSync(task.work.path))
    const work =
      task.work && hasWork
        ? await Work.of(task.work, workSetting)
        : await Work.begin(
            top,
            task.work ? slugOf(basename(task.work.path)) : name,
            earlier.map(({change}) => change),
            workSetting,
          )
    setting.onWork(work.state)
    return new WorktreeSite(work, earlier, setting)
  }

  async prepare(): Promise<void> {
    const {task, shell, onNote, onProgress} = this.setting
    onProgress({activity: 'Preparing a worktree', merged: false, worktree: this.work.state.path})
    for (const note of await this.work.ensureWorktree(task.workspace, this.setting.isBare ? undefined : shell))
      onNote(note)
  }

  /** For a resume: brings the worktree up to the checkout as it is now. Conflicts are the agent's to resolve. */
  async catchUp(): Promise<void> {
    const {work} = this
    const {repository} = work
    const now = await repository.locked('checkout', () => repository.snapshot(work.scratch))
    const start = await withChanges(
      repository,
      now.tree,
      this.earlier.map(({change}) => change),
    )
    if (start.conflicts.length > 0) return
    await this.settle()
    const own = await work.snapshot()
    const base = await work.baseTree()
    const {tree, conflicts} = await repository.merge(base, start.tree, own.tree)
    const open = [...new Set([...work.unresolved(), ...conflicts])]
    if (start.tree !== base || !work.state.result) await work.rebase(own, start.tree, tree, open)
    if (open.length === 0) return
    this.briefing = `Others changed these files while you did, and both versions are now in them between conflict markers, or the others' alone where a file cannot hold markers. Resolve that first, keeping what both meant: ${open.join(', ')}`
  }

  settle(): Promise<void> {
    return this.work.returnToBase()
  }

  get state(): WorkState {
    return this.work.state
  }

  /** The files as they are now, as a commit on the base. */
  async commit(): Promise<string> {
    const {work} = this
    const {before, after} = await work.change()
    return before === after ? work.state.base : work.repository.commit(after, work.state.base, 'The work so far')
  }

  /** Replaces the files by those of a commit that was made elsewhere. */
  async take(commit: string): Promise<void> {
    const {work} = this
    const tree = await work.repository.treeOf(commit)
    // First on the branch, where it is safe whatever happens to the worktree.
    if (!work.worktree.isReady && tree !== (await work.baseTree()))
      await work.keep(commit, branchNames(this.setting.record, work.state))
    if (!work.worktree.isReady) await this.prepare()
    const obstacle = await work.worktree.moveTo(await work.snapshot(), tree, work.state.base)
    if (obstacle)
      throw new OmaError(
        'conflict',
        `The worker's changes cannot be put in the worktree: ${obstacle}`,
        `They are the commit ${commit}.`,
      )
  }

  async tree(): Promise<string> {
    return (await this.work.snapshot()).tree
  }

  async difference(): Promise<Difference> {
    const {before, after} = this.delivered ?? (await this.work.change())
    return this.work.repository.difference(before, after)
  }

  async history(): ReturnType<Site['history']> {
    const {work} = this
    const paths = await work.repository.changedPaths(await work.baseTree(), await this.tree())
    return {
      changedFiles: paths.map((path) => join(work.state.path, path)),
      atBaseline: baselineOf(work.repository, async () => work.state.base, this.setting),
    }
  }

  async deliver(checks?: Checks): Promise<boolean> {
    const {store, task, record, signal, withMarkers, onProgress} = this.setting
    if (!task.settings.merge) return true
    this.isAsNew =
      this.earlier.length === 0 && !this.work.state.branch && (await this.work.worktree.isAsNew(this.work.state.base))
    onProgress(this.isAsNew ? {merged: true} : {activity: 'Merging'})
    if (this.isAsNew) return true
    await this.settle()
    const writer = enterAsWriter(task.workspace)
    const earlier = this.earlier.map(({change}) => change)
    const delivery = await mergeBack(this.work, {run: record.id, checks, earlier, withMarkers, signal}).finally(
      writer.leave,
    )
    if (!delivery.merged) return false
    this.delivered = delivery.merged
    this.conflicts = delivery.conflicts
    onProgress({merged: true})
    await this.work.markMerged(delivery.merged.after)
    for (const {run, work, change} of this.earlier) {
      await work.markMerged(change.after)
      await putAway(work, run, store.root)
      markMerged(store, run.session, work.state)
    }
    return true
  }

  async close(): Promise<Difference> {
    const {work} = this
    const {store, record, task, maySpare, onNote, onProgress} = this.setting
    if (this.isAsNew && maySpare) {
      await keepAsSpare(work.worktree, {workspace: task.workspace, commit: work.state.base})
      onProgress({worktree: null})
      return NO_DIFFERENCE
    }
    await this.settle()
    const difference = work.worktree.isReady ? await this.difference() : NO_DIFFERENCE
    for (const note of await putAway(work, record, store.root)) onNote(note)
    onProgress({branch: work.state.branch, worktree: existsSync(work.state.path) ? work.state.path : null})
    if (this.delivered && record.resumedFrom) markMerged(store, record.session, work.state)
    return difference
  }
}
