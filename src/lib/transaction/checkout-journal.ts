import {messageOf, OmaError} from '../base/errors.js'
import {omaDirOf} from '../git/folders.js'
import {Journal} from './journal.js'
import {type JournaledFolder, type Recovered, recoverTransaction} from './transaction.js'

export function checkoutTarget(top: string): JournaledFolder {
  return {folder: top, journal: new Journal(omaDirOf(top))}
}

/** Every holder of the checkout lock calls this first, so that nothing ever reads or writes half of a merge. */
export async function recoverCheckout(top: string): Promise<Recovered | undefined> {
  const target = checkoutTarget(top)
  try {
    return await recoverTransaction(target)
  } catch (cause) {
    throw new OmaError(
      'storage',
      `A merge into ${top} was cut off, and can be neither finished nor undone: ${messageOf(cause)}.`,
      `Clear that up and run any oma command. The files from before the merge are safe in ${target.journal.pendingDir}.`,
      {cause},
    )
  }
}
