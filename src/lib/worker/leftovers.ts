import {cp, lstat, rm} from 'node:fs/promises'
import {basename, dirname, join} from 'node:path'
import {namesIn} from '../base/files.js'
import {withTempFolder} from '../base/temp-folder.js'
import {DAY_MS} from '../base/units.js'
import type {WorkState} from '../store/record.js'
import {newIgnoredFiles, workInOtherRepositories} from '../worktrees/leftovers.js'
import {Work} from '../worktrees/work.js'

const KEEP_MS = 7 * DAY_MS

/** What a worker's worktree held that no commit carries. */
export interface Leftovers {
  /** Submodules and nested repositories with changes. */
  stranded: string[]
  ignored: string[]
  /** Where they are now. */
  folder: string
}

/**
 * Removes a job's worktree, and first copies out what `commit` lacks. The worktree itself cannot stay: it holds the
 * dependencies too, and the next job of the conversation needs its place. Undefined when it stays all the same, because
 * its files are not those of `commit`.
 */
export function clearWorktree(state: WorkState, commit: string): Promise<Leftovers | undefined> {
  return withTempFolder(async (scratch) => {
    const work = await Work.of(state, {scratch})
    const {worktree} = work
    const folder = join(state.top, '.git', 'oma-kept', `${Date.now()}-${basename(state.path)}`)
    const now = worktree.isReady ? await work.snapshot() : undefined
    if (now && (await work.withStored(now.tree)).stored !== (await work.repository.treeOf(commit))) return undefined
    const stranded = now ? await workInOtherRepositories(now, (await work.base()).exact) : []
    const ignored = now ? await newIgnoredFiles(worktree, now) : []
    for (const file of [...stranded, ...ignored])
      await cp(join(state.path, file), join(folder, file), {
        recursive: true,
        verbatimSymlinks: true,
        filter: hasContent,
      })
    await worktree.remove()
    await removeExpired(dirname(folder))
    return {stranded, ignored, folder}
  })
}

async function hasContent(path: string): Promise<boolean> {
  const entry = await lstat(path)
  return !entry.isSocket() && !entry.isFIFO()
}

async function removeExpired(kept: string): Promise<void> {
  for (const name of namesIn(kept))
    if (Number.parseInt(name, 10) < Date.now() - KEEP_MS) await rm(join(kept, name), {recursive: true, force: true})
}
