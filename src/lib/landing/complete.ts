import {existsSync} from 'node:fs'
import {messageOf} from '../base/errors.js'
import {trace} from '../base/trace.js'
import {withWorktreeLock} from '../git/locks.js'
import {recordDifference} from '../store/difference.js'
import type {LandedWork, PendingLanding, RunRecord, WorkState} from '../store/record.js'
import {isFinished} from '../store/run.js'
import type {Recorder, RunChange} from '../store/run-change.js'
import type {RunStore} from '../store/store.js'
import {StoredRun} from '../store/stored-run.js'
import {lastInWorktree, runsInWorktree} from '../worktrees/lineage.js'
import {releaseWorktree} from '../worktrees/release.js'
import {Work} from '../worktrees/work.js'

/**
 * Does what follows from a landing: the diff, the branches, the worktrees and the other runs' records. Every step can
 * be run again, so the process that lands and one that recovers after a crash both call this.
 */
export async function completeLanding(
  store: RunStore,
  work: Work,
  run: Recorder,
  landing: PendingLanding,
): Promise<void> {
  const attempt = (step: () => Promise<void> | void): Promise<void> => orNote(run, step)
  await attempt(async () => recordDifference(store, run, await work.difference(landing.own.tree, landing.from)))
  for (const earlier of landing.earlier) await attempt(() => completeEarlier(store, run.record.session, earlier, work))
  await attempt(async () => {
    await work.markMerged(landing.own)
    await releaseWorktree(work, run, store.root)
  })
  if (run.record.resumedFrom) await attempt(() => tellEarlierRuns(store, run.record, work.state))
  run.emit({type: 'landing-closed'})
}

/** The work is in the checkout, so a step that fails, perhaps for good, must not hold up the others or the session. */
async function orNote(run: Recorder, step: () => Promise<void> | void): Promise<void> {
  try {
    await step()
  } catch (error) {
    trace.error('%O', error)
    run.emit({type: 'note', text: `The work is merged, but oma could not tidy up after it: ${messageOf(error)}`})
  }
}

/** A resume that has begun since has work of its own, and is left alone. */
async function completeEarlier(store: RunStore, session: string, landed: LandedWork, {scratch}: Work): Promise<void> {
  const find = (): RunRecord | undefined => {
    const run = store.read(session, landed.task)
    return run && lastInWorktree(store, run).task === landed.task ? run : undefined
  }
  const place = find()?.owner?.work
  if (!place) return
  await withWorktreeLock(place, async () => {
    const record = find()
    if (!record?.owner?.work) return
    const run = new StoredRun(store, {...record, owner: record.owner})
    const work = await Work.of(record.owner.work, {scratch, onState: (state) => run.emit({type: 'work', work: state})})
    run.emit({type: 'landed'})
    await work.recover()
    await work.markMerged(landed)
    await releaseWorktree(work, run, store.root)
    tellEarlierRuns(store, run.record, work.state)
  })
}

/** The runs that this one resumed worked in the same worktree, so their work is in the checkout too. */
function tellEarlierRuns(store: RunStore, last: RunRecord, work: WorkState): void {
  const changes: RunChange[] = [{type: 'work', work}, {type: 'landed'}]
  if (!existsSync(work.path)) changes.push({type: 'worktree-removed'})
  for (const run of runsInWorktree(store, last)) if (run.id !== last.id && isFinished(run)) store.apply(run, ...changes)
}
