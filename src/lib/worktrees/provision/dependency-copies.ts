import {constants, copyFileSync, realpathSync, rmSync, type Stats} from 'node:fs'
import {join} from 'node:path'
import {untilAborted} from '../../base/at-most.js'
import {linkStat} from '../../base/files.js'
import {memoize} from '../../base/memoize.js'
import {gitDirOf} from '../../git/folders.js'
import {onDisk} from '../../git/names.js'
import {metaDirOf, type Pool} from '../pool.js'
import {copyWithTimes} from '../side-files/mirror.js'
import {copyFolders, TOOL_CACHE} from './copy.js'
import {manifestsOf} from './managers.js'
import {findPathHolders, relocate} from './relocate.js'
import {SharedCopy, type SharedState} from './shared-copy.js'
import {momentBeforeLook, stampFile} from './stamp.js'
import {syncTouched} from './sync-folder.js'
import {findTouched} from './tools.js'

/** The dependency folders that a worktree has. Their paths do not end in "/". */
export interface DependencyState {
  /** Those that are copies of the checkout's. */
  copied: string[]
  /** Those in which a package manager has run since, or that it made. */
  installed: string[]
  /** A hash of the manifests that it went by. */
  installedFor?: string
  /** When the worktree's folders, and the checkout's, were last known to be as they should. */
  lookedAt: number
  checkoutLookedAt: number
}

export const NO_DEPENDENCIES: DependencyState = {copied: [], installed: [], lookedAt: 0, checkoutLookedAt: 0}

export interface Update {
  worktree: string
  /** The checkout's dependency folders. */
  folders: string[]
  before: DependencyState
  signal: AbortSignal
  /** Called before a whole folder is copied, with the state that a crash during that must find. */
  onSlow(state: DependencyState): void
}

/** Gives a plan's worktrees the checkout's dependencies, and takes out whatever earlier tasks did to them. */
export class DependencyCopies {
  private readonly top: string
  private readonly pool: Pool
  private readonly closing: AbortSignal
  /** Undefined on a disk that clones files, where every worktree can have a copy of its own for nothing. */
  private readonly shared: SharedCopy | undefined
  private readonly sharedUpdates = new Map<string, Promise<SharedState>>()
  private readonly copying: Promise<void>[] = []
  private readonly holdersIn = memoize((folder: string) =>
    findPathHolders(realpathSync(join(this.top, folder)), folder, (path) => TOOL_CACHE.test(path)),
  )

  constructor(top: string, pool: Pool, closing: AbortSignal) {
    this.top = top
    this.pool = pool
    this.closing = closing
    this.shared = canClone(top, pool.folder) ? undefined : new SharedCopy(top, pool)
  }

  async update({worktree, folders, before, signal, onSlow}: Update): Promise<DependencyState> {
    const {top, shared} = this
    const lookedAt = momentBeforeLook()
    const stamp = (timeMs: number, name: string): string => stampFile(join(metaDirOf(worktree), name), timeMs)
    const isThere = (folder: string): boolean => Boolean(linkStat(join(worktree, folder))?.isDirectory())
    const present = [...before.copied.filter((folder) => folders.includes(folder)), ...before.installed].filter(isThere)
    const [source, byTasks] = await Promise.all([
      this.updateShared(folders, signal, () => onSlow(before)),
      findTouched(worktree, present, stamp(before.lookedAt, 'stamp'), signal),
    ])
    const mayLag = !source || source.changedAt > before.checkoutLookedAt
    const ofCheckout = present.filter((folder) => folders.includes(folder))
    const byUser = mayLag
      ? await findTouched(top, ofCheckout, stamp(before.checkoutLookedAt, 'checkout-stamp'), signal)
      : []

    // What a package manager has made of a folder cannot be mended from the checkout, so that stays whole or goes.
    const touched = [...byTasks, ...byUser]
    const isIn = (folder: string, path: string): boolean => path === folder || path.startsWith(`${folder}/`)
    const isSpoilt = before.installed.some(
      (folder) => !present.includes(folder) || touched.some((path) => isIn(folder, path)),
    )
    const isOutdated = before.installedFor !== manifestsOf(worktree, before.installed)
    const installed = isSpoilt || isOutdated ? [] : before.installed
    const copied = present.filter((folder) => !before.installed.includes(folder))
    const missing = folders.filter((folder) => !copied.includes(folder) && !installed.includes(folder))
    const state = {
      copied,
      installed,
      installedFor: before.installedFor,
      lookedAt,
      checkoutLookedAt: source ? Math.max(source.lookedAt, source.changedAt + 1) : lookedAt,
    }
    const gone = [...before.copied, ...before.installed, ...missing].filter(
      (folder) => !copied.includes(folder) && !installed.includes(folder),
    )
    if (missing.length > 0) onSlow({...before, copied, installed})
    this.pool.discard([...new Set(gone)].map((folder) => join(worktree, folder)))

    const toMend = touched.filter((path) => copied.some((folder) => isIn(folder, path)))
    this.mend(worktree, copied, toMend, before.checkoutLookedAt)
    if (missing.length === 0) return state
    const copiedAt = await this.copyWhole(worktree, missing, (source?.madeAt ?? 0) > lookedAt, signal)
    // Linking has touched every file, and a later look would have to compare them all.
    return {
      ...state,
      copied: [...copied, ...missing],
      lookedAt: copied.length === 0 ? copiedAt : lookedAt,
      checkoutLookedAt: shared ? state.checkoutLookedAt : lookedAt,
    }
  }

  /** Once for a plan. It goes on when the task that began it is stopped, since others wait for it too. */
  private async updateShared(
    folders: string[],
    signal: AbortSignal,
    onSlow: () => void,
  ): Promise<SharedState | undefined> {
    if (!this.shared || folders.length === 0) return undefined
    const key = folders.join('\0')
    const update =
      this.sharedUpdates.get(key) ?? this.shared.update(folders, this.closing, () => this.warmUp(folders, onSlow))
    this.sharedUpdates.set(key, update)
    return untilAborted(update, signal)
  }

  private warmUp(folders: string[], onSlow: () => void): void {
    onSlow()
    // While `cp` is at work. A failure shows when the result is asked for.
    for (const folder of folders) this.holdersIn(folder).catch(() => {})
  }

  /** Returns a time after which nothing of the copy was touched by this. */
  private async copyWhole(
    worktree: string,
    folders: string[],
    isSourceNew: boolean,
    signal: AbortSignal,
  ): Promise<number> {
    const {top, shared, copying} = this
    const moves = folders.map((folder) => ({from: join(shared?.files ?? top, folder), to: join(worktree, folder)}))
    const copy = copyFolders(moves, shared ? 'link' : 'copy', signal)
    copying.push(copy)
    const [holders] = await Promise.all([Promise.all(folders.map(this.holdersIn)), copy])
    relocate({checkout: top, worktree}, folders, holders.flat())
    // Each new link touches the shared file, so the time is taken when the worktrees that are made together are done.
    if (shared) await Promise.allSettled(copying)
    const copiedAt = momentBeforeLook()
    if (!shared || isSourceNew) return copiedAt
    // An earlier task can have changed a shared file through its own link.
    const all = await findTouched(worktree, folders, stampFile(join(metaDirOf(worktree), 'stamp'), 0), signal)
    const relocated = new Set(holders.flat())
    const linked = all.filter((path) => !relocated.has(path))
    this.mend(worktree, folders, linked, Number.POSITIVE_INFINITY)
    return copiedAt
  }

  private mend(worktree: string, roots: string[], touched: string[], since: number): void {
    const {top, shared} = this
    const placeFile = (path: string, original: Stats): void =>
      shared
        ? shared.link(path, original, worktree)
        : copyWithTimes(onDisk(top, path), onDisk(worktree, path), original)
    const {placed} = syncTouched(touched, {from: top, to: worktree, roots, since, placeFile})
    relocate({checkout: top, worktree}, roots, placed)
  }
}

/** Node cannot ask for a clone on macOS, where every current disk makes one. */
function canClone(top: string, folder: string): boolean {
  if (process.platform === 'darwin') return true
  const probe = join(folder, `clone-probe-${process.pid}`)
  try {
    copyFileSync(join(gitDirOf(top), 'HEAD'), probe, constants.COPYFILE_FICLONE_FORCE)
    return true
  } catch {
    return false
  } finally {
    rmSync(probe, {force: true})
  }
}
