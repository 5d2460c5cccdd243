import {isPlainName, type WorkerInfo} from '../protocol.js'
import type {Connection} from './connection.js'

const FORGET_AFTER_MS = 24 * 60 * 60 * 1000

/** The living workers. Each has an entry that expires unless it is renewed, and a place in an index. */
export class Roster {
  private readonly connection: Connection
  private readonly index: string

  constructor(connection: Connection) {
    this.connection = connection
    this.index = connection.key('workers')
  }

  async list(): Promise<WorkerInfo[]> {
    const names = await this.connection.redis.zrange(this.index, '0', '-1')
    const workers = await Promise.all(names.filter(isPlainName).sort().map(this.find))
    return workers.filter((worker) => worker !== undefined)
  }

  readonly find = async (name: string): Promise<WorkerInfo | undefined> => {
    const {redis, signer} = this.connection
    return signer.open<WorkerInfo>(this.keyOf(name), await redis.get(this.keyOf(name)))
  }

  async announce(worker: WorkerInfo): Promise<void> {
    const {redis, signer, settings} = this.connection
    const key = this.keyOf(worker.name)
    await Promise.all([
      redis.set(key, signer.seal(key, worker), 'PX', settings.leaseMs),
      redis.zremrangebyscore(this.index, 0, Date.now() - FORGET_AFTER_MS),
      redis.zadd(this.index, Date.now(), worker.name),
      redis.pexpire(this.index, settings.patienceMs),
    ])
  }

  async leave(name: string): Promise<void> {
    const {redis} = this.connection
    await Promise.all([redis.del(this.keyOf(name)), redis.zrem(this.index, name)])
  }

  private keyOf(name: string): string {
    return this.connection.key('workers', name)
  }
}
