import {isUtf8} from 'node:buffer'
import {type Dirent, existsSync, lstatSync, realpathSync} from 'node:fs'
import {chmod, readdir, readFile, readlink, stat, symlink, unlink, writeFile} from 'node:fs/promises'
import {basename, dirname, isAbsolute, join, relative, resolve} from 'node:path'
import {messageOf} from '../../base/errors.js'
import {memoize} from '../../base/memoize.js'
import {isInside} from '../../base/paths.js'
import {MEGABYTE} from '../../base/units.js'
import {rewritePaths} from './rewrite-paths.js'

export interface Places {
  checkout: string
  worktree: string
}

export interface Move {
  from: string
  to: string
}

export interface Repair {
  path: string
  /** Where the original leads, for a link out of the folder that was copied. */
  leadsTo?: string
  apply?(): Promise<void>
}

/** The files in which package managers write down absolute paths. */
const HOLDS_PATHS = new RegExp(
  [
    String.raw`/node_modules/(\.bin/[^/]+|\.pnpm-workspace-state[^/]*\.json|\.modules\.yaml|\.package-map\.json)$`,
    String.raw`/site-packages/([^/]+\.(pth|egg-link)|_+editable[^/]*\.py|[^/]+\.dist-info/direct_url\.json)$`,
  ].join('|'),
)
const AT_TOP_HOLDS_PATHS = /^\/(pyvenv\.cfg|bin\/[^/]+)$/
/** Larger ones are programs. */
const MAX_SCRIPT_BYTES = MEGABYTE

/** Finds what would still lead to the checkout, or nowhere, in a copy. It reads the originals, while they are copied. */
export async function planRepairs(
  moves: Move[],
  {checkout, worktree}: Places,
  isSkipped: (path: string) => boolean,
): Promise<Repair[]> {
  const repairs: Repair[] = []
  const realFolder = memoize(realOrSame)
  const top = {from: checkout, to: worktree}

  async function visit(path: string, kind: Pick<Dirent, 'isDirectory' | 'isSymbolicLink'>, move: Move): Promise<void> {
    const inner = path.slice(move.from.length)
    const copy = move.to + inner
    if (kind.isDirectory()) {
      const entries = await readdir(path, {withFileTypes: true})
      const kept = entries.filter(({name}) => inner !== '' || !isSkipped(`${path}/${name}`))
      await Promise.allSettled(kept.map((entry) => visit(`${path}/${entry.name}`, entry, move)))
    } else if (kind.isSymbolicLink()) {
      const written = await readlink(path)
      const named = resolve(dirname(path), written)
      if (!isAbsolute(written) && isInside(named, move.from)) return
      // The checkout can have other names, through links above it.
      const leadsTo = isInside(named, checkout) ? named : join(realFolder(dirname(named)), basename(named))
      const home = [move, top].find(({from}) => isInside(leadsTo, from))
      const target = home ? relative(dirname(copy), join(home.to, relative(home.from, leadsTo))) || '.' : named
      repairs.push({path: copy, leadsTo, apply: target === written ? undefined : () => relink(copy, target)})
    } else if (HOLDS_PATHS.test(copy) || AT_TOP_HOLDS_PATHS.test(inner)) {
      repairs.push({path: copy, apply: () => rewriteFile(copy, [move, top])})
    }
  }

  // What cannot be read cannot be copied either, and the copy reports it.
  await Promise.allSettled(moves.map(async (move) => visit(move.from, lstatSync(move.from), move)))
  return repairs
}

/** Returns the cause of the first that failed. */
export async function applyRepairs(repairs: Repair[]): Promise<string | undefined> {
  let problem: string | undefined
  const queue = repairs.values()
  const work = async (): Promise<void> => {
    for (const {apply} of queue) {
      await apply?.().catch((error: unknown) => {
        problem ??= messageOf(error)
      })
    }
  }
  // A few at a time, to stay below the limit on open files.
  await Promise.all(Array.from({length: 8}, work))
  return problem
}

/** An install takes `file:../lib` from the worktree, where the user meant it from the checkout. */
export async function mendLinksToOutside(folders: string[], {checkout, worktree}: Places): Promise<void> {
  const inPlace = folders.map((folder) => ({from: folder, to: folder}))
  for (const {path, leadsTo} of await planRepairs(inPlace, {checkout: worktree, worktree}, () => false)) {
    if (!leadsTo || isInside(leadsTo, worktree) || existsSync(leadsTo)) continue
    const meant = resolve(checkout, relative(worktree, leadsTo))
    if (existsSync(meant)) await relink(path, meant)
  }
}

async function relink(link: string, target: string): Promise<void> {
  await unlink(link)
  await symlink(target, link)
}

async function rewriteFile(path: string, moves: Move[]): Promise<void> {
  const {size, mode} = await stat(path)
  if (size > MAX_SCRIPT_BYTES) return
  const bytes = await readFile(path)
  if (!isUtf8(bytes) || bytes.includes(0)) return
  const rewritten = rewritePaths(bytes.toString(), moves)
  if (rewritten === bytes.toString()) return
  // Made anew, since it may be read-only.
  await unlink(path)
  await writeFile(path, rewritten)
  await chmod(path, mode)
}

function realOrSame(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return path
  }
}
