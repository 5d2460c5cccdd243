import type {QueueBase} from 'bullmq'
import type {Connection} from './connection.js'

/** Where submitters say that there is a new job. BullMQ can block on only one queue, and a worker serves several. */
export const newJobChannelOf = (connection: Connection): string => connection.key('doorbell')

/** It exists while the submitter with this inbox lives. */
export const submitterKeyOf = (connection: Connection, inbox: string): string => connection.key('submitters', inbox)

export function queueOptions({redis, prefix}: Connection): {connection: Connection['redis']; prefix: string} {
  return {connection: redis, prefix: `${prefix}:queues`}
}

/** BullMQ keeps its keys for ever. These go when nobody has called this for a while. */
export async function renewQueue({redis, settings}: Connection, queue: QueueBase, jobId?: string): Promise<void> {
  const names = ['meta', 'id', 'events', 'marker', 'wait', 'active', ...(jobId ? [jobId] : [])]
  await Promise.all(names.map((name) => redis.pexpire(queue.toKey(name), settings.patienceMs)))
}
