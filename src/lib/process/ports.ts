import {createServer, type Server} from 'node:net'
import {systemCode} from '../base/errors.js'

export const PORTS_PER_RUN = 10

/** Below the ports that Linux and macOS hand out by themselves, and above those that servers usually take. */
const RANGE = {first: 20_000, last: 32_000}
/** A run's ports, and one more on which oma listens, so that every oma on the machine sees that they are taken. */
const BLOCK_SIZE = PORTS_PER_RUN + 1
const BLOCKS = Math.floor((RANGE.last - RANGE.first) / BLOCK_SIZE)

/** Hands each run of a plan ports that no other run has. The system takes them back if this process dies. */
export class Ports {
  private readonly idle: number[] = []
  private readonly claims: Server[] = []

  /** Calls `use` with the first of ten ports. A run leaves no process behind, so the next can have the same. */
  async lend<T>(use: (port: number) => Promise<T>): Promise<T> {
    const port = this.idle.pop() ?? (await this.claim())
    try {
      return await use(port)
    } finally {
      this.idle.push(port)
    }
  }

  close(): void {
    for (const server of this.claims.splice(0)) server.close()
  }

  private async claim(): Promise<number> {
    const start = Math.floor(Math.random() * BLOCKS)
    for (let tried = 0; tried < BLOCKS; tried++) {
      const first = RANGE.first + ((start + tried) % BLOCKS) * BLOCK_SIZE
      const found = await Promise.all(Array.from({length: BLOCK_SIZE}, (_, offset) => listen(first + offset)))
      const isFree = !found.includes('taken')
      for (const [offset, server] of found.entries()) {
        if (typeof server === 'string') continue
        if (isFree && offset === PORTS_PER_RUN) this.claims.push(server)
        else server.close()
      }
      if (isFree) return first
    }
    throw new Error(`No ${BLOCK_SIZE} ports in a row are free between ${RANGE.first} and ${RANGE.last}.`)
  }
}

/** Where oma may not listen at all, as in another tool's sandbox, the agent cannot either, and any port will do. */
function listen(port: number): Promise<Server | 'taken' | 'forbidden'> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy()).unref()
    server.on('error', (error) => resolve(systemCode(error) === 'EADDRINUSE' ? 'taken' : 'forbidden'))
    server.listen({port, host: '127.0.0.1', exclusive: true}, () => resolve(server))
  })
}
