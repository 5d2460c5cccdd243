import {EventEmitter, once, setMaxListeners} from 'node:events'
import {AttemptLost, HandedBack, messageOf} from '../errors.js'
import type {Order, WorkerInfo} from '../protocol.js'
import type {Connection} from '../redis/connection.js'
import {Link} from '../redis/link.js'
import {Mailbox} from '../redis/mailbox.js'
import {newJobChannelOf, submitterKeyOf} from '../redis/queue-keys.js'
import {Roster} from '../redis/roster.js'
import {repeat, tryBriefly, unlessAborted} from '../waiting.js'
import {type Delivery, Intake} from './intake.js'
import {serve, type WorkerContext} from './serve.js'

export type WorkerOptions = WorkerContext & Pick<WorkerInfo, 'name' | 'vendors' | 'slots'>

/** Takes jobs while it has a free slot, until it is drained. */
export class Worker {
  /** How many results it has handed to submitters. */
  delivered = 0
  private readonly connection: Connection
  private readonly options: WorkerOptions
  private readonly mailbox: Mailbox
  private readonly intake: Intake
  private readonly running = new Set<Promise<void>>()
  private readonly draining = new AbortController()
  private readonly quitting = new AbortController()
  private readonly wakeUps = new EventEmitter()
  private readonly startedAt = new Date().toISOString()

  constructor(connection: Connection, options: WorkerOptions) {
    this.connection = connection
    this.options = options
    connection.redis.setMaxListeners(0)
    setMaxListeners(0, this.quitting.signal, this.draining.signal)
    this.mailbox = new Mailbox(connection)
    this.intake = new Intake(connection, options.name, options.vendors)
  }

  async run(): Promise<void> {
    const {connection, intake} = this
    const {name, vendors, slots, log} = this.options
    const {address, beatMs} = connection.settings
    await connection.newClient().on('message', this.wakeUp).subscribe(newJobChannelOf(connection))
    await this.announce()
    const onClose = (): void => log(`Redis at ${address} is away. Trying again until it is back.`)
    connection.redis.once('close', onClose).on('ready', () => {
      log('Redis is back.')
      connection.redis.once('close', onClose)
      this.showChange()
    })
    const stopBeating = repeat(
      beatMs,
      () => Promise.all([this.announce(), intake.renew()]).finally(this.wakeUp),
      this.warn,
    )
    log(`Worker ${name} is ready on ${address}, for ${slots} at a time with ${vendors.join(', ')}.`)

    await this.takeJobs()
    await Promise.all(this.running)
    stopBeating()
    this.mailbox.close()
    connection.redis.off('close', onClose)
    await tryBriefly(Promise.all([new Roster(connection).leave(name), intake.renew()]))
    await tryBriefly(intake.close())
  }

  /** The first call lets the agents finish. The second stops them and hands their jobs back. */
  windDown(): void {
    if (this.draining.signal.aborted) {
      this.options.log('Stopping the agents and handing their jobs back.')
      this.quitting.abort(new HandedBack('The worker was shut down.'))
      return
    }
    this.options.log(`Taking no more jobs, and finishing ${this.running.size}. Signal again to hand them back.`)
    this.draining.abort()
    this.showChange()
    this.wakeUp()
  }

  private async takeJobs(): Promise<void> {
    const {signal} = this.draining
    while (!signal.aborted) {
      // Listening before looking, so that a job that comes in between is not missed.
      const woken = once(this.wakeUps, 'wake')
      while (!signal.aborted && this.running.size < this.options.slots) {
        const delivery = await unlessAborted(this.intake.next().catch(this.warn), signal).catch(() => {})
        if (!delivery) break
        this.start(delivery)
      }
      await woken
    }
  }

  private start(delivery: Delivery): void {
    const done = this.handle(delivery)
      .catch(this.warn)
      .then(() => tryBriefly(delivery.finish()))
      .then(() => {
        this.running.delete(done)
        this.showChange()
        this.wakeUp()
      })
    this.running.add(done)
    this.showChange()
  }

  private async handle(delivery: Delivery): Promise<void> {
    const {connection, options} = this
    const {order} = delivery
    if (!order) return options.log('Refused a job that was not signed with the secret, or has expired.')
    const hasSubmitter = connection.redis.exists(submitterKeyOf(connection, order.replyTo.inbox))
    if (!(await unlessAborted(hasSubmitter, this.draining.signal).catch(() => null)))
      return options.log('Dropped a job whose submitter is gone, or that came as this worker drains.')

    const link = this.claim(order)
    const handBack = (): void => link.close(this.quitting.signal.reason)
    const keepLock = async (): Promise<void> => {
      if (!(await delivery.renewLock())) link.close(new AttemptLost('The worker lost its lock on the job.'))
    }
    this.quitting.signal.addEventListener('abort', handBack)
    const stopRenewing = repeat(connection.settings.beatMs, keepLock, this.warn)
    let name = 'a job'
    try {
      const grant = await link.receive('grant')
      name = grant.job.key
      options.log(`Took ${name}.`)
      const mirror = await serve(link, grant, options)
      this.delivered++
      options.log(`Delivered ${name}.`)
      if (this.running.size === 1) await mirror.compact().catch(this.warn)
    } catch (error) {
      link.close(error)
      options.log(`Gave up ${name}: ${messageOf(link.broken.reason)}`)
    } finally {
      this.quitting.signal.removeEventListener('abort', handBack)
      stopRenewing()
      link.close()
    }
  }

  private claim(order: Order): Link {
    const replyTo = this.mailbox.newAddress()
    const link = new Link(this.mailbox, replyTo, order.replyTo)
    link.send({type: 'claim', worker: this.options.name, replyTo})
    return link
  }

  private announce(): Promise<void> {
    const {name, vendors, slots} = this.options
    return new Roster(this.connection).announce({
      name,
      vendors,
      slots,
      running: this.running.size,
      draining: this.draining.signal.aborted,
      startedAt: this.startedAt,
      seenAt: new Date().toISOString(),
    })
  }

  private readonly showChange = (): void => void this.announce().catch(this.warn)
  private readonly wakeUp = (): void => void this.wakeUps.emit('wake')
  private readonly warn = (error: unknown): undefined => void this.options.log(`Warning: ${messageOf(error)}`)
}
