import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {withTempFolder} from '../base/temp-folder.js'
import {withCheckoutLock, withWorktreeLock} from '../git/locks.js'
import {completeLanding} from '../landing/complete.js'
import {findGitTop} from '../project/root.js'
import {needsRecovery, type OwnedRecord, type PendingLanding, type RunRecord} from '../store/record.js'
import type {RunStore} from '../store/store.js'
import {StoredRun} from '../store/stored-run.js'
import {checkoutTarget, recoverCheckout} from '../transaction/checkout-journal.js'
import {Work} from '../worktrees/work.js'

const LOOK_AGAIN_MS = 500

const FINISHED = 'oma was cut off as it merged this work, and the merge was then finished.'
const UNDONE = 'oma was cut off as it merged this work, and the checkout was left without it.'

/** Finishes what a dead process was doing to a run's worktree, or to the checkout on its behalf. */
export async function recoverWork(store: RunStore, seen: OwnedRecord): Promise<void> {
  const isOpen = (run: RunRecord): run is OwnedRecord =>
    needsRecovery(run) && Boolean(run.owner.landing || run.owner.work?.move)
  const {work} = seen.owner
  // git is run only in a real checkout, since a cloned repository can bring a record that names any folder.
  if (!work || findGitTop(work.top) !== work.top) return
  const recover = (): Promise<void> | undefined => {
    const run = store.refresh(seen)
    return isOpen(run)
      ? withTempFolder((scratch) => recoverLocked(store, new StoredRun(store, run), scratch))
      : undefined
  }
  // Whoever holds the lock either does this too, or is a resume that began after it was done and may last an hour.
  while (isOpen(store.refresh(seen))) {
    const patience = AbortSignal.timeout(LOOK_AGAIN_MS)
    await withWorktreeLock(work, recover, patience).catch((error: unknown) => {
      if (error !== patience.reason) throw error
    })
  }
}

async function recoverLocked(store: RunStore, run: StoredRun, scratch: string): Promise<void> {
  const {work: state, landing} = run.record.owner
  if (!state) return
  const work = await Work.of(state, {scratch, onState: (next) => run.emit({type: 'work', work: next})})
  await work.recover()
  if (!landing) return
  if (!(await settle(run, landing, state.top))) return run.emit({type: 'landing-closed'})
  await completeLanding(store, work, run, landing)
}

/** Returns whether the work is in the checkout, and has the record say so. */
async function settle(run: StoredRun, {id}: PendingLanding, top: string): Promise<boolean> {
  const {journal} = checkoutTarget(top)
  const recovered = await withCheckoutLock(top, () => recoverCheckout(top))
  const hasLanded = id === null || journal.hasLanded(id)
  const displaced = join(journal.displacedDir, id ?? 'none')
  const details =
    recovered?.intent.id === id
      ? recovered.notes
      : existsSync(displaced)
        ? [`Files that could not be put back are in ${displaced}.`]
        : []
  if (hasLanded) run.emit({type: 'landed'})
  for (const text of [hasLanded ? FINISHED : UNDONE, ...details]) run.emit({type: 'note', text})
  return hasLanded
}
