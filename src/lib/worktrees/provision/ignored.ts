import {existsSync} from 'node:fs'
import {basename, dirname, join} from 'node:path'
import {git} from '../../git/git.js'
import {LOCKFILES} from './managers.js'
import type {Places} from './relocate.js'

const DEPENDENCY_FOLDER =
  /(^|\/)(node_modules(\/|$)|(vendor|vendor\/bundle|bower_components|\.yarn\/cache|[^/]+\.egg-info)\/$)/

export async function listFiles(repository: string, args: string[]): Promise<string[]> {
  return (await git(repository, ['--literal-pathspecs', 'ls-files', '-z', ...args])).split('\0').filter(Boolean)
}

/** An ignored folder is one entry that ends in "/", and git does not look inside it. */
export function listIgnored(repository: string): Promise<string[]> {
  return listFiles(repository, ['--others', '--ignored', '--exclude-standard', '--directory'])
}

/** Whether a package manager made this ignored path, for a project that the worktree has. */
export function isDependency(path: string, {checkout, worktree}: Places): boolean {
  const isInstalled =
    DEPENDENCY_FOLDER.test(path) || LOCKFILES.has(basename(path)) || isVirtualEnvironment(join(checkout, path))
  return isInstalled && existsSync(join(worktree, dirname(path.replace(/(\.yarn|vendor)\/(?=.)/, ''))))
}

export function isVirtualEnvironment(folder: string): boolean {
  return existsSync(join(folder, 'pyvenv.cfg'))
}

/** Whether `path` is the entry, or lies in it. */
export function covers(entry: string, path: string): boolean {
  return `${path}/`.startsWith(entry.endsWith('/') ? entry : `${entry}/`)
}

/** Without repeats, and without those that lie in another. */
export function outermost(paths: string[]): string[] {
  const kept: string[] = []
  for (const path of paths.toSorted()) if (kept.length === 0 || !covers(kept.at(-1) as string, path)) kept.push(path)
  return kept
}
