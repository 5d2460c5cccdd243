import {existsSync} from 'node:fs'
import {OmaError} from '../base/errors.js'
import {isFinished, type RunRecord, type WorkState} from '../store/record.js'
import type {RunStore} from '../store/store.js'
import {type Change, Work} from './work.js'

/** A run and its resumes share one worktree, and the last of them knows how it stands. */
export function lastInWorktree(store: RunStore, run: RunRecord): RunRecord {
  const path = run.owner?.work?.path
  return (path && store.runsOf(run.session).findLast(({owner}) => owner?.work?.path === path)) || run
}

/** The work of all that a run needs, directly or not, which has not reached the checkout. In the order to merge it. */
export async function unmergedNeeds(
  store: RunStore,
  run: RunRecord,
  top: string,
  scratch: string,
): Promise<{run: RunRecord; work: Work; change: Change}[]> {
  const found = new Map<string, RunRecord>()
  const visited = new Set<string>()
  const visit = (task: string): void => {
    const needed = visited.has(task) ? undefined : store.read(run.session, task)
    visited.add(task)
    // What a merged run needed went in with it.
    if (needed?.merged !== false) return
    for (const earlier of needed.needs) visit(earlier)
    const {work} = needed.owner ?? {}
    if (work?.top === top && work.path !== run.owner?.work?.path) found.set(work.path, completedLast(store, needed))
  }
  for (const task of run.needs) visit(task)
  return Promise.all(
    [...found.values()].map(async (needed) => {
      const work = await Work.of(needed.owner?.work as WorkState, {scratch})
      return {run: needed, work, change: await work.change()}
    }),
  )
}

/** A later resume may be at work in the same worktree, or have left it failing its checks. */
function completedLast(store: RunStore, needed: RunRecord): RunRecord {
  const last = lastInWorktree(store, needed)
  if (last.status === 'completed') return last
  throw new OmaError(
    'conflict',
    `It builds on the work of ${last.id}, which is ${last.status}.`,
    'Finish that run, or merge it first.',
  )
}

/** Tells the finished runs of a worktree that its work is in the checkout. They have no supervisor that writes them. */
export function markMerged(store: RunStore, session: string, work: WorkState): void {
  for (const run of store.runsOf(session)) {
    if (run.owner?.work?.path !== work.path || !isFinished(run)) continue
    store.save({
      ...run,
      merged: true,
      branch: null,
      worktree: existsSync(work.path) ? work.path : null,
      owner: {...run.owner, work},
    })
  }
}
