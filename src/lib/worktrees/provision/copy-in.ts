import {mkdir, readdir, realpath} from 'node:fs/promises'
import {basename, dirname, join, relative} from 'node:path'
import {messageOf} from '../../base/errors.js'
import {linkStat, statIfPresent} from '../../base/files.js'
import {isInside} from '../../base/paths.js'
import {oneLine} from '../../base/text.js'
import {buildOutputOf} from './build-output.js'
import {type Copy, copyAll} from './copy.js'
import {covers, isVirtualEnvironment, outermost} from './ignored.js'
import type {Provisioned, ProvisionOptions} from './provision.js'
import {applyRepairs, type Move, planRepairs} from './relocate.js'

/** Caches of build tools, which are large and full of the checkout's paths. */
const CACHE = /\/node_modules\/\.(cache|tmp|vite|vite-temp|vitest)$/

/** Copies paths from the checkout, then whatever else that git ignores their links lead to. */
export async function copyIntoWorktree(
  options: ProvisionOptions,
  wanted: string[],
  ignored: string[],
): Promise<Provisioned> {
  const done: Provisioned = {paths: [], notes: []}
  const built: string[] = []
  for (let next = outermost(wanted.map(asFolderIfInstalled)); next.length > 0; ) {
    done.paths = done.paths.concat(next)
    const linked = (await copyPaths(options, next, done.notes)).filter(isNew)
    const output = (await buildOutputOf(linked, options.worktree, ignored)).filter(isNew)
    built.push(...output)
    next = outermost([...output, ...linked.filter((path) => ignored.some((entry) => covers(entry, path)))])
  }
  if (built.length > 0) {
    done.notes.push(
      `Build output was copied from the checkout: ${oneLine(outermost(built).join(', '))}. A check sees changes to its sources only if it builds first.`,
    )
  }
  return done

  /** One that is a link to a shared folder is copied too, or an install would write through it. */
  function asFolderIfInstalled(path: string): string {
    return !path.endsWith('/') && isInstallFolder(join(options.checkout, path)) ? `${path}/` : path
  }

  function isNew(path: string): boolean {
    return !done.paths.some((entry) => covers(entry, path))
  }
}

/** Returns the paths in the checkout that the copied links lead to. */
async function copyPaths(options: ProvisionOptions, paths: string[], notes: string[]): Promise<string[]> {
  const {checkout, worktree, shell} = options
  const moves: Move[] = []
  const copies: Copy[][] = []
  try {
    for (const path of paths) {
      const to = join(worktree, path.replace(/\/$/, ''))
      if (linkStat(to)) continue
      const written = join(checkout, relative(worktree, to))
      const isFolder = path.endsWith('/')
      const from = isFolder ? await realpath(written) : written
      await mkdir(dirname(to), {recursive: true})
      copies.push(isFolder ? await contentsOf(from, to) : [{source: from, intoFolder: dirname(to)}])
      moves.push({from, to})
    }
  } catch (error) {
    notes.push(incomplete(messageOf(error)))
  }
  const planned = planRepairs(moves, options, (path) => CACHE.test(path))
  const [failure, repairs] = await Promise.all([copyAll(copies.flat(), shell), planned])
  const problem = (await applyRepairs(repairs)) ?? failure
  if (problem !== undefined) notes.push(incomplete(failure ?? problem))
  const targets = repairs.flatMap(({leadsTo}) => (leadsTo && isInside(leadsTo, checkout) ? [leadsTo] : []))
  return [...new Set(targets)].flatMap((target) => {
    const found = statIfPresent(target)
    return found ? [`${relative(checkout, target) || '.'}${found.isDirectory() ? '/' : ''}`] : []
  })
}

function isInstallFolder(path: string): boolean {
  return basename(path) === 'node_modules' ? Boolean(statIfPresent(path)?.isDirectory()) : isVirtualEnvironment(path)
}

/** Entry by entry, so that caches stay behind and the work can be shared out. */
async function contentsOf(from: string, to: string): Promise<Copy[]> {
  await mkdir(to, {mode: statIfPresent(from)?.mode})
  const copies: Copy[][] = []
  for (const entry of await readdir(from, {withFileTypes: true})) {
    const source = join(from, entry.name)
    if (entry.name === '.pnpm' && entry.isDirectory()) copies.push(await contentsOf(source, join(to, entry.name)))
    else if (!CACHE.test(source)) copies.push([{source, intoFolder: to}])
  }
  return copies.flat()
}

function incomplete(cause: string): string {
  return `Some ignored files could not be copied to the worktree: ${oneLine(cause)}. Check permissions and free space.`
}
