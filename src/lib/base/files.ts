import {readdirSync, readFileSync, renameSync, rmSync, type Stats, statSync, writeFileSync} from 'node:fs'
import {homedir} from 'node:os'
import {dirname, isAbsolute, join, relative, resolve, sep} from 'node:path'
import {messageOf, OmaError, systemCode} from './errors.js'

export const MEGABYTE = 1024 * 1024
export const MAX_TEXT_BYTES = 8 * MEGABYTE

const utf8 = new TextDecoder('utf-8', {fatal: true})

/** Reads a file that a user wrote: UTF-8, without its byte order mark, with `\n` line ends. */
export function readText(path: string): string {
  let bytes: Buffer
  try {
    refuseOversized(statSync(path).size, displayPath(path))
    bytes = readFileSync(path)
  } catch (error) {
    if (error instanceof OmaError) throw error
    const cause = systemCode(error) === 'ENOENT' ? 'there is no such file' : messageOf(error)
    throw new OmaError(
      'invalid_input',
      `Cannot read ${displayPath(path)}: ${cause}.`,
      'Check the path and its permissions.',
    )
  }
  return decodeText(bytes, displayPath(path))
}

export function decodeText(bytes: Uint8Array, source: string): string {
  try {
    return utf8.decode(bytes).replace(/\r\n?/g, '\n')
  } catch {
    throw new OmaError('invalid_input', `${source} is not UTF-8 text.`, 'Save it with the UTF-8 encoding.')
  }
}

export function refuseOversized(bytes: number, source: string): void {
  if (bytes <= MAX_TEXT_BYTES) return
  throw new OmaError(
    'limit',
    `${source} is larger than the limit of ${MAX_TEXT_BYTES / MEGABYTE} MB.`,
    'Split it, or keep the bulk in a file that the agent is told to read.',
  )
}

/** A reader sees the old content or the new, never a part. */
export function replaceFile(path: string, content: string, mode = 0o600): void {
  const draft = `${path}.${process.pid}.tmp`
  try {
    writeFileSync(draft, content, {mode})
    renameSync(draft, path)
  } catch (error) {
    rmSync(draft, {force: true})
    throw error
  }
}

/** Undefined for any path that cannot be looked at, such as text too long to be a file name. */
export function statIfPresent(path: string): Stats | undefined {
  try {
    return statSync(path, {throwIfNoEntry: false})
  } catch {
    return undefined
  }
}

/** True for the folder itself too. */
export function isInside(path: string, folder: string): boolean {
  const route = relative(folder, path)
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route)
}

/** The path as a user would type it from the current folder. */
export function displayPath(path: string): string {
  return isInside(path, process.cwd()) ? relative(process.cwd(), path) || '.' : path
}

/** The folder, its parent, and so on up to the top of the file system. */
export function foldersUpFrom(folder: string): string[] {
  const parent = dirname(folder)
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)]
}

/** The names in a folder; none when it does not exist. */
export function namesIn(folder: string): string[] {
  return statIfPresent(folder)?.isDirectory() ? readdirSync(folder) : []
}

/** Resolves a path that a user wrote in a file, where no shell has expanded `~`. */
export function resolveUserPath(base: string, path: string): string {
  return path.startsWith('~/') ? join(homedir(), path.slice(2)) : resolve(base, path)
}
