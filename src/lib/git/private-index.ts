import {copyFileSync, lstatSync, mkdirSync, utimesSync} from 'node:fs'
import {join, resolve} from 'node:path'
import {OmaError} from '../base/errors.js'
import {MEGABYTE, statIfPresent} from '../base/files.js'
import {git, WITHOUT_OWN_FILES} from './git.js'

/** Past these, hashing the uncommitted files would take longer than anyone expects. */
const MAX_DIRTY_FILES = 5000
const MAX_DIRTY_BYTES = 64 * MEGABYTE

const LIST_DIRTY = ['ls-files', '-z', '--modified', '--others', '--exclude-standard', '--', '.', ...WITHOUT_OWN_FILES]

/** A copy of git's index that holds a folder as it is on disk, with objects of its own. The repository is only read. */
export class PrivateIndex {
  private readonly folder: string
  /** Ends the git commands that are started from now on. */
  signal: AbortSignal | undefined
  private readonly env: Record<string, string>

  private constructor(folder: string, env: Record<string, string>) {
    this.folder = folder
    this.env = env
  }

  static async of(folder: string, scratch: string, signal?: AbortSignal): Promise<PrivateIndex> {
    const [paths, dirty] = await Promise.all([
      git(folder, ['rev-parse', '--git-path', 'index', '--git-path', 'objects']),
      git(folder, LIST_DIRTY, {signal}),
    ])
    const [index, objects] = paths.split('\n').map((path) => resolve(folder, path)) as [string, string]
    const copy = new PrivateIndex(folder, privateStore(index, objects, scratch))
    copy.signal = signal
    await copy.record(dirty)
    return copy
  }

  git(args: string[], input?: string): Promise<string> {
    return git(this.folder, args, {env: this.env, input, signal: this.signal})
  }

  /** The files that differ from this index, for `record`. Empty when there is none. */
  dirty(): Promise<string> {
    return this.git(LIST_DIRTY)
  }

  async record(dirty: string): Promise<void> {
    // Nested repositories end in a slash.
    const files = [...new Set(dirty.split('\0'))].filter((file) => file !== '' && !file.endsWith('/'))
    if (files.length === 0) return
    const sizeOf = (file: string): number => lstatSync(join(this.folder, file), {throwIfNoEntry: false})?.size ?? 0
    if (files.length > MAX_DIRTY_FILES || files.reduce((sum, file) => sum + sizeOf(file), 0) > MAX_DIRTY_BYTES) {
      const limit = `${MAX_DIRTY_FILES} files or ${MAX_DIRTY_BYTES / MEGABYTE} MB`
      throw new OmaError(
        'limit',
        `There is more uncommitted content than the limit of ${limit}.`,
        'Commit it, or add it to .gitignore.',
      )
    }
    await this.git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], files.join('\0'))
  }
}

function privateStore(index: string, objects: string, scratch: string): Record<string, string> {
  const env = {
    GIT_INDEX_FILE: join(scratch, 'index'),
    GIT_OBJECT_DIRECTORY: join(scratch, 'objects'),
    // Quoted, because a colon would split the path in two.
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects),
  }
  mkdirSync(env.GIT_OBJECT_DIRECTORY, {recursive: true, mode: 0o700})
  const original = statIfPresent(index)
  if (original) {
    copyFileSync(index, env.GIT_INDEX_FILE)
    // git compares files' times with the index's own to know which entries it can trust.
    utimesSync(env.GIT_INDEX_FILE, original.atime, original.mtime)
  }
  return env
}
