import {OmaError} from '../base/errors.js'
import type {OwnedRecord, RunRecord, WorkState} from '../store/record.js'
import type {RunStore} from '../store/store.js'
import type {Change} from './change.js'
import {Work, type WorkOptions} from './work.js'

/** The work of a task that another needs, while it has not reached the checkout. */
export interface UnmergedWork extends Change {
  task: string
  tip: string | null
}

/** A run and its resumes share one worktree. Oldest first. */
export function runsInWorktree(store: RunStore, run: RunRecord): OwnedRecord[] {
  const path = run.owner?.work?.path
  return path ? (store.runsOf(run.session).filter(({owner}) => owner?.work?.path === path) as OwnedRecord[]) : []
}

/** The run that knows how the worktree stands. */
export function lastInWorktree(store: RunStore, run: RunRecord): RunRecord {
  return runsInWorktree(store, run).at(-1) ?? run
}

/** The work of all that a run needs, directly or not, which has not reached the checkout. In the order to merge it. */
export async function unmergedNeeds(
  store: RunStore,
  run: RunRecord,
  top: string,
  options: WorkOptions,
): Promise<UnmergedWork[]> {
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
    [...found.values()].map(async ({task, owner}) => {
      const work = await Work.of(owner?.work as WorkState, options)
      return {task, ...(await work.change())}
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
