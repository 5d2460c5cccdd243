import {cpSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {linkStat} from '../base/files.js'
import {onDisk} from '../git/names.js'
import type {StartingPoint} from '../store/work-state.js'
import {setPermissions} from './permissions.js'
import {type Blueprint, prepareWorktree} from './prepare.js'
import {copyEntry} from './side-files/mirror.js'
import type {Work} from './work.js'
import type {Worktree} from './worktree.js'

export type Placement = Omit<Blueprint, 'start' | 'tree' | 'scratch'>

/** Writes the work into the worktree that it has leased, and from then on that holds it. Returns notes for the user. */
export async function placeWork(work: Work, worktree: Worktree, placement: Placement): Promise<string[]> {
  const {kept, scratch, state} = work
  const {after, permissions} = await work.change()
  const notes = await prepareWorktree(worktree, {
    ...placement,
    start: state.start as StartingPoint,
    tree: after,
    scratch,
  })
  setPermissions(worktree.path, permissions)
  for (const {path, after: version} of state.sideChanges ?? []) {
    rmSync(onDisk(worktree.path, path), {recursive: true, force: true})
    if (version && linkStat(onDisk(kept, path))) copyEntry(onDisk(kept, path), worktree.path, path)
  }
  for (const path of state.stranded ?? [])
    if (linkStat(join(kept, path)))
      cpSync(join(kept, path), join(worktree.path, path), {recursive: true, verbatimSymlinks: true})
  worktree.markReady()
  return notes
}
