import {type ChildProcess, execFileSync, spawn} from 'node:child_process'
import {once} from 'node:events'
import {mkdirSync} from 'node:fs'
import {type AddressInfo, createServer} from 'node:net'

export const PASSWORD = 'redis-password-that-must-not-show'

/** A real Redis on a loopback port, which keeps its data in `folder` only when told to. */
export class RedisServer {
  port = 0
  private process: ChildProcess | undefined
  private readonly folder: string

  constructor(folder: string) {
    this.folder = folder
    mkdirSync(folder, {recursive: true})
  }

  get url(): string {
    return `redis://:${PASSWORD}@127.0.0.1:${this.port}`
  }

  /** On the same port again after a stop. */
  async start(...settings: string[]): Promise<void> {
    this.port ||= await freePort()
    const args = ['--port', String(this.port), '--bind', '127.0.0.1', '--save', '', '--requirepass', PASSWORD]
    const server = spawn('redis-server', [...args, ...settings], {
      cwd: this.folder,
      stdio: ['ignore', 'pipe', 'inherit'],
    })
    this.process = server
    let log = ''
    await new Promise<void>((resolve, reject) => {
      server.on('error', () => reject(new Error('redis-server is needed. On Debian: apt-get install redis-server')))
      server.on('exit', () => reject(new Error(`redis-server did not start: ${log}`)))
      server.stdout.on('data', (chunk: Buffer) => {
        log += chunk
        if (log.includes('Ready to accept connections')) resolve()
      })
    })
  }

  async stop({keepData = false} = {}): Promise<void> {
    const server = this.process
    if (!server?.pid || server.exitCode !== null || server.signalCode) return
    const exited = once(server, 'exit')
    if (keepData) this.run('shutdown', 'save')
    else server.kill('SIGKILL')
    await exited
  }

  /** The lines of a command's reply. */
  run(...command: string[]): string[] {
    const env = {PATH: process.env.PATH, REDISCLI_AUTH: PASSWORD}
    const args = ['-h', '127.0.0.1', '-p', String(this.port), ...command]
    return execFileSync('redis-cli', args, {env, encoding: 'utf8'}).split('\n').filter(Boolean)
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const {port} = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}
