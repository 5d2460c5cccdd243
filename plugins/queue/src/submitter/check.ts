import {Connection} from '../redis/connection.js'
import {Roster} from '../redis/roster.js'
import {readSettings} from '../settings.js'
import {noWorkerError, routeOf} from './route.js'

/** Leaves the credentials in the environment, since a detached supervisor is yet to inherit them. */
export async function check(vendorLists: string[][]): Promise<void> {
  const workers = await Connection.ask(readSettings(), (connection) => new Roster(connection).list())
  for (const vendors of vendorLists)
    if (!routeOf({vendors, worker: null}, workers)) throw noWorkerError(vendors, workers)
}
