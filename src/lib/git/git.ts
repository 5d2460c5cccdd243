import {spawn} from 'node:child_process'
import {WITHOUT_GIT_LOCATION} from '../process/environment.js'

export interface GitOptions {
  env?: Record<string, string>
  input?: string | Buffer
  signal?: AbortSignal
}

export class GitError extends Error {
  readonly exitCode: number | null
  readonly stdout: string

  constructor(args: string[], exitCode: number | null, stdout: string, stderr: string) {
    super(`git ${args[0]} failed: ${stderr.trim() || `exit code ${exitCode}`}`)
    this.exitCode = exitCode
    this.stdout = stdout
  }
}

/** A split index would put files of ours in the repository, quoting garbles names, and hooks are for the user's own work. */
const SETTINGS = ['-c', 'core.splitIndex=false', '-c', 'core.quotePath=false', '-c', 'core.hooksPath=/dev/null']

/** Runs git and returns its output without the last newline. Throws when it fails. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString().replace(/\n$/, '')
}

/** Undefined when git says no. */
export function tryGit(cwd: string, args: string[], options?: GitOptions): Promise<string | undefined> {
  return git(cwd, args, options).catch(() => undefined)
}

/** Without execa, which every run would otherwise wait 20 ms to load. */
export function gitBytes(cwd: string, args: string[], {env, input, signal}: GitOptions = {}): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted()
    // In a group of its own, so that Ctrl-C cannot cut a write short, and so that its filters can be ended with it.
    const child = spawn('git', [...SETTINGS, ...args], {
      cwd,
      env: {...process.env, ...WITHOUT_GIT_LOCATION, ...env},
      detached: true,
    })
    child.once('error', reject)
    if (child.pid === undefined) return
    const end = (): boolean => process.kill(-(child.pid as number), 'SIGTERM')
    signal?.addEventListener('abort', end)
    child.stdin.on('error', () => {}).end(input)
    const stdout: Buffer[] = []
    const stderr: Buffer[] = []
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk))
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk))
    child.once('exit', () => signal?.removeEventListener('abort', end))
    child.once('close', (code) => {
      if (code === 0) resolve(Buffer.concat(stdout))
      else reject(new GitError(args, code, Buffer.concat(stdout).toString(), Buffer.concat(stderr).toString()))
    })
  })
}

/** Pathspecs that leave out oma's own files, which are never a part of anyone's work. */
export const WITHOUT_OWN_FILES = [
  '.serena/memories/result-*',
  '.serena/metrics.json*',
  '.serena/retrospectives/**',
  '.agents/results/**',
].map((pattern) => `:(exclude,glob)**/${pattern}`)
