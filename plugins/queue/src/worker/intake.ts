import {randomUUID} from 'node:crypto'
import {type Job, Worker} from 'bullmq'
import {ANY_QUEUE, type Order, queueOfVendor, queueOfWorker} from '../protocol.js'
import type {Connection} from '../redis/connection.js'
import {queueOptions, renewQueue} from '../redis/queue-keys.js'

/** An order that this worker has taken from a queue, under a lock. */
export interface Delivery {
  /** Undefined unless it was signed with the secret, for this queue and this id. */
  order: Order | undefined
  /** False when the lock is no longer this worker's. */
  renewLock(): Promise<boolean>
  finish(): Promise<void>
}

/** The queues that one worker serves. Jobs are fetched by hand, since BullMQ's concurrency counts for each queue. */
export class Intake {
  private readonly connection: Connection
  private readonly own: Worker
  private readonly shared: Worker[]

  constructor(connection: Connection, name: string, vendors: string[]) {
    this.connection = connection
    const open = (queue: string): Worker =>
      new Worker(queue, null, {
        ...queueOptions(connection),
        lockDuration: connection.settings.leaseMs,
        // The submitter notices a dead worker, and offers the job again as a new attempt.
        skipStalledCheck: true,
        removeOnComplete: {count: 0},
      }).on('error', () => {})
    this.own = open(queueOfWorker(name))
    this.shared = [ANY_QUEUE, ...vendors.map(queueOfVendor)].map(open)
  }

  /** First what only this worker can do, then the other queues in turn. */
  async next(): Promise<Delivery | undefined> {
    const token = randomUUID()
    for (const queue of [this.own, ...this.shared]) {
      const job: Job | undefined = await queue.getNextJob(token, {block: false})
      if (!job) continue
      if (queue !== this.own) this.shared.push(...this.shared.splice(0, this.shared.indexOf(queue) + 1))
      return this.deliveryOf(queue, job, token)
    }
    return undefined
  }

  async renew(): Promise<void> {
    await Promise.all([this.own, ...this.shared].map((queue) => renewQueue(this.connection, queue)))
  }

  async close(): Promise<void> {
    await Promise.all([this.own, ...this.shared].map((queue) => queue.close(true)))
  }

  private deliveryOf(queue: Worker, job: Job, token: string): Delivery {
    const {connection} = this
    return {
      order: connection.signer.open<Order>(queue.toKey(String(job.id)), job.data),
      async renewLock() {
        await renewQueue(connection, queue, job.id)
        return Boolean(await job.extendLock(token, connection.settings.leaseMs))
      },
      async finish() {
        // This fails when the submitter has withdrawn the order first.
        await job.moveToCompleted(null, token, false).catch(() => {})
        await renewQueue(connection, queue, job.id)
      },
    }
  }
}
