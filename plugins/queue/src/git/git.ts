import {spawn} from 'node:child_process'
import type {Readable} from 'node:stream'
import {text} from 'node:stream/consumers'
import {pipeline} from 'node:stream/promises'
import {QueueError} from '../errors.js'

export interface GitOptions {
  /** For stdin: lines, or bytes. */
  input?: string[] | Readable
  signal?: AbortSignal
}

const SETTINGS = ['core.hooksPath=/dev/null', 'user.name=oma', 'user.email=oma@localhost'].flatMap((setting) => [
  '-c',
  setting,
])

/** git's output as it comes. Throws at the end if git failed. */
export async function* gitStream(
  cwd: string,
  args: string[],
  {input = [], signal}: GitOptions = {},
): AsyncGenerator<Buffer> {
  // In a group of its own, so that the Ctrl-C that drains a worker does not reach it.
  const env = {...process.env, GIT_TERMINAL_PROMPT: '0'}
  const child = spawn('git', [...SETTINGS, ...args], {cwd, env, signal, detached: true})
  const ended = new Promise<Error | number | null>((resolve) => child.on('error', resolve).on('close', resolve))
  const stderr = text(child.stderr).catch(() => '')
  const source = Array.isArray(input) ? [input.map((line) => `${line}\n`).join('')] : input
  // When this fails, so does git, and its message says more.
  pipeline(source, child.stdin).catch(() => {})
  try {
    yield* child.stdout
    const end = await ended
    signal?.throwIfAborted()
    if (end === 0) return
    throw new QueueError(
      `git ${args[0]} failed: ${end instanceof Error ? end.message : (await stderr).trim()}`,
      `Check git, the free disk space and the repository in ${cwd}.`,
    )
  } finally {
    child.kill()
  }
}

/** The lines of git's output. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string[]> {
  return (await text(gitStream(cwd, args, options))).split('\n').filter(Boolean)
}

/** The trees of those of the commits or trees that the repository has. */
export async function knownTrees(repository: string, ids: string[]): Promise<string[]> {
  if (ids.length === 0) return []
  const input = ids.map((id) => `${id}^{tree}`)
  const lines = await git(repository, ['cat-file', '--batch-check=%(objectname)'], {input})
  return [...new Set(lines.filter((line) => !line.endsWith(' missing')))]
}

export function objectFormatOf(commit: string): string {
  return commit.length === 64 ? 'sha256' : 'sha1'
}
