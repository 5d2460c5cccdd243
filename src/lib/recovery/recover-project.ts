import {existsSync} from 'node:fs'
import {omaDirOf} from '../git/folders.js'
import {findGitTop} from '../project/root.js'
import {RunStore} from '../store/store.js'
import {Journal} from '../transaction/journal.js'
import {settled} from './settle.js'

/** Finishes or undoes a merge into the project's checkout that was cut off. Returns what to tell the user about it. */
export async function recoverProject(root: string): Promise<string[]> {
  const top = findGitTop(root)
  if (!top || !new Journal(omaDirOf(top)).hasPending) return []
  const [{withCheckoutLock}, {recoverCheckout}] = await Promise.all([
    import('../git/locks.js'),
    import('../transaction/checkout-journal.js'),
  ])
  // A merge that is merely under way is over once the lock is free.
  const recovered = await withCheckoutLock(top, () => recoverCheckout(top))
  const run = recovered?.intent.run
  if (!recovered || !run) return []
  if (existsSync(run.root)) {
    const store = new RunStore(run.root)
    await settled(store, store.runsOf(run.session))
  }
  const ending = recovered.obstacle ? `undone, because ${recovered.obstacle}` : 'finished'
  return [`The merge of ${run.session}/${run.task} was cut off, and is now ${ending}.`, ...recovered.notes]
}
