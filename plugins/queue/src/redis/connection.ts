import {once} from 'node:events'
import {isIP} from 'node:net'
import type {ConnectionOptions} from 'node:tls'
import {Redis} from 'ioredis'
import {messageOf, QueueError} from '../errors.js'
import {PROTOCOL_VERSION} from '../protocol.js'
import type {Settings} from '../settings.js'
import {unlessAborted} from '../waiting.js'
import {Signer} from './signer.js'

const CONNECT_MS = 5000
const RECONNECT_AND_RESEND = 2
const MAX_RETRY_DELAY_MS = 1000

/** Redis as this process sees it. It reconnects for ever, and commands wait meanwhile. */
export class Connection {
  readonly settings: Settings
  readonly signer: Signer
  readonly redis: Redis
  /** It follows from the secret, so that a worker never takes a job that it could not verify. */
  readonly prefix: string
  private readonly clients: Redis[] = []
  private lastError = 'no answer'

  constructor(settings: Settings) {
    this.settings = settings
    this.signer = new Signer(settings.secret)
    this.prefix = `oma:${this.signer.signatureOf('prefix', String(PROTOCOL_VERSION)).slice(0, 12)}`
    this.redis = this.newClient()
  }

  /** Fails at the first sign that Redis cannot be used. */
  static async open(settings: Settings): Promise<Connection> {
    const connection = new Connection(settings)
    try {
      await once(connection.redis, 'ready', {signal: AbortSignal.timeout(CONNECT_MS)})
      return connection
    } catch {
      connection.close()
      throw connection.unreachable()
    }
  }

  /** For one question, which must be answered soon. */
  static async ask<T>(settings: Settings, question: (connection: Connection) => Promise<T>): Promise<T> {
    const connection = await Connection.open(settings)
    return unlessAborted(question(connection), AbortSignal.timeout(CONNECT_MS))
      .catch((error) => Promise.reject(connection.unreachable(messageOf(error))))
      .finally(() => connection.close())
  }

  key(...parts: string[]): string {
    return [this.prefix, ...parts].join(':')
  }

  /** One more socket, for a command that blocks or subscribes. */
  newClient(): Redis {
    const client = new Redis(this.settings.url, {
      maxRetriesPerRequest: null,
      connectTimeout: CONNECT_MS,
      keepAlive: this.settings.beatMs,
      disconnectTimeout: 0,
      retryStrategy: () => Math.min(MAX_RETRY_DELAY_MS, this.settings.beatMs / 2),
      // After a failover the socket leads to a replica, and only a new one finds the primary.
      reconnectOnError: ({message}) => /\bREADONLY\b/.test(message) && RECONNECT_AND_RESEND,
      ...tlsOf(this.settings.url),
    })
    // Only the message is kept: the error of a refused login holds the password.
    client.on('error', (error: NodeJS.ErrnoException) => {
      this.lastError = error.message || String(error.code)
    })
    this.clients.push(client)
    return client
  }

  unreachable(cause = this.lastError): QueueError {
    return new QueueError(
      `Redis at ${this.settings.address} cannot be reached: ${cause}`,
      'Check that it is running, and the host, port and password in OMA_QUEUE_URL.',
    )
  }

  close(): void {
    for (const client of this.clients) client.disconnect()
  }
}

/** Node sends no server name by itself, and a host with many databases behind one address picks by it. */
function tlsOf(url: string): {tls?: ConnectionOptions} {
  const {protocol, hostname} = new URL(url)
  const isAddress = hostname.startsWith('[') || isIP(hostname) !== 0
  return protocol === 'rediss:' && !isAddress ? {tls: {servername: hostname}} : {}
}
