import type {Channel, Job} from 'oma/plugin'
import {messageOf, QueueError} from '../errors.js'
import {type Address, isPlainName, queueOfWorker} from '../protocol.js'
import {Link, turnDown} from '../redis/link.js'
import {Roster} from '../redis/roster.js'
import {repeat, unlessAborted} from '../waiting.js'
import {noWorkerError, routeOf} from './route.js'
import type {Submitter} from './submitter.js'

export interface Taker {
  worker: string
  link: Link
}

interface Placed {
  queue: string
  address: Address
  stopListening(): void
  /** For how many beats a worker has had the order without claiming it. */
  unclaimedBeats: number
}

/** One attempt's place in a queue. Until it is claimed, it is kept in a queue that a fit worker serves. */
export class Offer {
  private readonly submitter: Submitter
  private readonly job: Job
  private readonly channel: Channel
  private placed: Placed | undefined
  private isOpen = true
  private beatsWithoutWorker = 0

  constructor(submitter: Submitter, job: Job, channel: Channel) {
    this.submitter = submitter
    this.job = job
    this.channel = channel
  }

  async untilTaken(): Promise<Taker> {
    const {submitter, channel} = this
    let stopTending = (): void => {}
    const taken = new Promise<Taker>((resolve, reject) => {
      const tend = (): Promise<void> => this.tend(resolve).catch((error) => reject(explained(error)))
      void tend().then(() => {
        if (this.isOpen) stopTending = repeat(submitter.connection.settings.beatMs, tend, reject)
      })
    })
    try {
      return await unlessAborted(unlessAborted(taken, submitter.givenUp), channel.signal)
    } finally {
      this.isOpen = false
      stopTending()
    }
  }

  async withdraw(): Promise<void> {
    const {placed} = this
    this.placed = undefined
    placed?.stopListening()
    if (placed) await this.submitter.withdraw(placed.queue, placed.address)
  }

  private async tend(onTaken: (taker: Taker) => void): Promise<void> {
    const {submitter, job, channel} = this
    const {beatMs, patienceMs} = submitter.connection.settings
    const workers = await new Roster(submitter.connection).list()
    const queue = routeOf(job, workers)
    const isInPlace = await this.isWaitingIn(queue)
    if (!this.isOpen || !submitter.isRosterComplete) return
    if (!queue) {
      if (this.beatsWithoutWorker++ * beatMs >= patienceMs) throw noWorkerError(job.vendors, workers)
      return channel.onActivity(
        `Waiting for a worker${job.vendors.length ? ` with ${job.vendors.join(' or ')}` : ''} to start`,
      )
    }
    this.beatsWithoutWorker = 0
    if (isInPlace) return
    await this.withdraw()
    if (!this.isOpen) return
    channel.onActivity(`Waiting for ${job.worker && queue === queueOfWorker(job.worker) ? job.worker : 'a worker'}`)
    await this.place(queue, onTaken)
  }

  /** False too when Redis has lost the order, or a worker took it and died. */
  private async isWaitingIn(queue: string | undefined): Promise<boolean> {
    const {placed, submitter} = this
    if (!placed || placed.queue !== queue) return false
    const {beatMs, leaseMs} = submitter.connection.settings
    const state = await submitter.renew(placed.queue, placed.address)
    return state === 'waiting' || (state === 'active' && ++placed.unclaimedBeats * beatMs < leaseMs)
  }

  private async place(queue: string, onTaken: (taker: Taker) => void): Promise<void> {
    const {mailbox} = this.submitter
    const address = mailbox.newAddress()
    const stopListening = mailbox.listen(address, (letter) => {
      const {message} = letter
      if (!this.isOpen || message.type !== 'claim' || !isPlainName(message.worker)) return turnDown(mailbox, letter)
      this.isOpen = false
      const link = new Link(mailbox, address, message.replyTo)
      link.take(letter)
      onTaken({worker: message.worker, link})
    })
    this.placed = {queue, address, stopListening, unclaimedBeats: 0}
    await this.submitter.offer(queue, address)
  }
}

function explained(error: unknown): QueueError {
  return error instanceof QueueError
    ? error
    : new QueueError(`Redis refused the job: ${messageOf(error)}`, "Check its free memory and the user's rights.")
}
