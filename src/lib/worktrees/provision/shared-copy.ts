import {linkSync, mkdirSync, readFileSync, renameSync, type Stats} from 'node:fs'
import {join} from 'node:path'
import {linkStat, replaceFile, statIfPresent} from '../../base/files.js'
import {INSTANCE_ID} from '../../base/instance.js'
import {onDisk, parentsOf} from '../../git/names.js'
import {withLock} from '../../process/lock.js'
import type {Pool} from '../pool.js'
import {copyWithTimes} from '../side-files/mirror.js'
import {copyFolders} from './copy.js'
import {momentBeforeLook, stampFile} from './stamp.js'
import {looksAlike, syncTouched} from './sync-folder.js'
import {findTouched} from './tools.js'

export interface SharedState {
  folders: string[]
  /** When the checkout was last looked at, and when a look last found it changed. */
  lookedAt: number
  changedAt: number
  /** When all of it was last copied anew. */
  madeAt: number
}

export function sharedCopyOf(poolFolder: string): string {
  return join(poolFolder, 'dependencies')
}

/**
 * oma's one copy of a checkout's dependencies, for a disk that cannot clone files. Worktrees hard-link to it, and never
 * to the user's files, which an edit in place would reach.
 */
export class SharedCopy {
  readonly files: string
  private readonly dir: string
  private readonly top: string
  private readonly pool: Pool

  constructor(top: string, pool: Pool) {
    this.top = top
    this.pool = pool
    this.dir = sharedCopyOf(pool.folder)
    this.files = join(this.dir, 'files')
  }

  /** Brings it up to the checkout, by difference where it has the folder already. */
  update(folders: string[], signal: AbortSignal, onSlow: () => void): Promise<SharedState> {
    return withLock(
      `${this.dir}.lock`,
      async () => {
        const {top, files, dir} = this
        const stateFile = join(dir, 'state.json')
        const before: SharedState = statIfPresent(stateFile)
          ? JSON.parse(readFileSync(stateFile, 'utf8'))
          : {folders: [], lookedAt: 0, changedAt: 0, madeAt: 0}
        const lookedAt = momentBeforeLook()
        const known = folders.filter((folder) => before.folders.includes(folder) && linkStat(join(files, folder)))
        const missing = folders.filter((folder) => !known.includes(folder))
        mkdirSync(files, {recursive: true})
        const touched = await findTouched(top, known, stampFile(join(dir, 'stamp'), before.lookedAt), signal)
        const placeFile = (path: string, original: Stats): void => this.copyIn(path, original)
        const {hasChanged} = syncTouched(touched, {
          from: top,
          to: files,
          roots: known,
          since: before.lookedAt,
          placeFile,
        })
        if (missing.length > 0) {
          onSlow()
          replaceFile(stateFile, JSON.stringify({...before, folders: known}))
          this.pool.discard(
            [...before.folders.filter((folder) => !known.includes(folder)), ...missing].map((folder) =>
              join(files, folder),
            ),
          )
          await copyFolders(
            missing.map((folder) => ({from: join(top, folder), to: join(files, folder)})),
            'copy',
            signal,
          )
        }
        const changedAt = hasChanged || missing.length > 0 ? Date.now() : before.changedAt
        const state = {folders, lookedAt, changedAt, madeAt: known.length === 0 ? changedAt : before.madeAt}
        replaceFile(stateFile, JSON.stringify(state))
        return state
      },
      signal,
    )
  }

  /** A task's edit in place has also changed the shared file, which is then copied from the checkout again. */
  link(path: string, original: Stats, into: string): void {
    const shared = linkStat(onDisk(this.files, path))
    if (!shared || !looksAlike(original, shared)) this.copyIn(path, original)
    linkSync(onDisk(this.files, path), onDisk(into, path))
  }

  private copyIn(path: string, original: Stats): void {
    const draft = join(this.dir, `draft-${process.pid}-${INSTANCE_ID}`)
    copyWithTimes(onDisk(this.top, path), draft, original)
    mkdirSync(onDisk(this.files, parentsOf(path).at(-1) ?? ''), {recursive: true})
    renameSync(draft, onDisk(this.files, path))
  }
}
