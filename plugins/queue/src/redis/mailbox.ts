import {randomUUID} from 'node:crypto'
import {setTimeout as sleep} from 'node:timers/promises'
import type {Address, Message} from '../protocol.js'
import type {Connection} from './connection.js'

export interface Letter {
  topic: string
  /** The sender's topic. Two workers that were given the same order write to the same address. */
  from: string
  /** Counts a sender's letters on one topic, so that a repeated or a missing one shows. */
  position: number
  message: Message
}

const LETTERS_PER_READ = 100

/** A process's inbox: a stream of signed letters, each deleted once it is read. */
export class Mailbox {
  readonly connection: Connection
  readonly inbox = randomUUID()
  private readonly listeners = new Map<string, (letter: Letter) => void>()
  private isClosed = false

  /** `onStray` gets the genuine letters that nobody is waiting for. */
  constructor(connection: Connection, onStray?: (letter: Letter) => void) {
    this.connection = connection
    void this.readAll((letter) => (this.listeners.get(letter.topic) ?? onStray)?.(letter))
  }

  newAddress(): Address {
    return {inbox: this.inbox, topic: randomUUID()}
  }

  /** Returns how to stop listening. */
  listen({topic}: Address, listener: (letter: Letter) => void): () => void {
    this.listeners.set(topic, listener)
    return () => this.listeners.get(topic) === listener && this.listeners.delete(topic)
  }

  async post(inbox: string, letter: Letter): Promise<void> {
    const {redis, signer, settings} = this.connection
    const key = this.connection.key('inboxes', inbox)
    const sealed = signer.seal(key, letter)
    await Promise.all([redis.xadd(key, '*', 'letter', sealed), redis.pexpire(key, settings.patienceMs)])
  }

  close(): void {
    this.isClosed = true
  }

  private async readAll(deliver: (letter: Letter) => void): Promise<void> {
    const {signer, settings} = this.connection
    const reader = this.connection.newClient()
    const key = this.connection.key('inboxes', this.inbox)
    while (!this.isClosed) {
      try {
        // Always from the start, since a Redis that was restored may give out lower ids again.
        const streams = await reader.xread('COUNT', LETTERS_PER_READ, 'BLOCK', settings.beatMs, 'STREAMS', key, '0')
        const entries = streams?.[0]?.[1] ?? []
        for (const [, [, sealed]] of entries) {
          const letter = signer.open<Letter>(key, sealed)
          if (letter) deliver(letter)
        }
        if (entries.length > 0) await reader.xdel(key, ...entries.map(([id]) => id))
      } catch {
        // If this lasts, the links notice the silence.
        await sleep(settings.beatMs, undefined, {ref: false})
      }
    }
  }
}
