import {createReadStream} from 'node:fs'
import {appendFile, mkdtemp, rm} from 'node:fs/promises'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import {QueueError} from '../errors.js'
import type {Link} from '../redis/link.js'
import {MEGABYTE} from '../settings.js'
import {git, gitStream, objectFormatOf} from './git.js'

/** Each is sent only when the last was taken, so Redis never holds more of a bundle than this. */
const CHUNK_BYTES = MEGABYTE / 2

export interface Shipment {
  repository: string
  commits: string[]
  /** Trees that both sides have. Nothing in them is sent. */
  shared: string[]
  maxBytes: number
  /** The next step when the bundle is too large. */
  hint: string
}

/**
 * Sends the commits with their files and without their history. `git bundle create` cannot: it needs refs, and leaves
 * out only what ancestors hold, while snapshots of a checkout are siblings. So the header is written here.
 */
export async function sendBundle(link: Link, {repository, commits, shared, maxBytes, hint}: Shipment): Promise<void> {
  const signal = link.broken
  const refuseBeyondLimit = (bytes: number): void => {
    if (bytes <= maxBytes) return
    throw new QueueError(`The files to send are over the limit of ${maxBytes / MEGABYTE} MB, compressed.`, hint)
  }
  const range = [...commits.map((commit) => `${commit}^{tree}`), ...shared.map((tree) => `^${tree}`)]
  const list = (...flags: string[]): Promise<string[]> =>
    git(repository, ['rev-list', '--objects', ...flags, '--stdin'], {input: range, signal})
  const [objects, [bytesOnDisk]] = await Promise.all([list(), list('--disk-usage')])
  refuseBeyondLimit(Number(bytesOnDisk))

  const refs = commits.map((commit) => `${commit} refs/oma/${commit}\n`).join('')
  const header = `# v3 git bundle\n@object-format=${objectFormatOf(commits[0] as string)}\n${refs}\n`
  // After a "-" comes a tree against which changed files may be sent as differences.
  const input = [...shared.map((tree) => `-${tree}`), ...commits, ...objects]
  let pending: Buffer = Buffer.from(header)
  let total = 0
  for await (const piece of gitStream(repository, ['pack-objects', '--stdout', '-q', '--delta-base-offset'], {
    input,
    signal,
  })) {
    total += piece.length
    refuseBeyondLimit(total)
    pending = Buffer.concat([pending, piece])
    if (pending.length < CHUNK_BYTES) continue
    link.send({type: 'chunk', base64: pending.toString('base64'), isLast: false})
    pending = Buffer.alloc(0)
    await link.receive('more')
  }
  link.send({type: 'chunk', base64: pending.toString('base64'), isLast: true})
}

/**
 * Adds the objects to the repository, and changes no ref. `git bundle unbundle` does the same, but first reads every
 * worktree's HEAD, and fails on one that another task is just adding.
 */
export async function receiveBundle(link: Link, repository: string): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'oma-bundle-'))
  try {
    const file = join(folder, 'bundle')
    let headerBytes: number | undefined
    for (;;) {
      const {base64, isLast} = await link.receive('chunk')
      const chunk = Buffer.from(base64, 'base64')
      headerBytes ??= chunk.indexOf('\n\n') + 2
      await appendFile(file, chunk)
      if (isLast) break
      link.send({type: 'more'})
    }
    await git(repository, ['index-pack', '--stdin', '--fix-thin'], {
      input: createReadStream(file, {start: headerBytes}),
    })
  } finally {
    await rm(folder, {recursive: true, force: true})
  }
}
