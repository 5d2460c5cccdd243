import {copyFileSync, mkdirSync, mkdtempSync, utimesSync} from 'node:fs'
import {join, resolve} from 'node:path'
import {OmaError} from '../base/errors.js'
import {linkStat, statIfPresent} from '../base/files.js'
import {sum} from '../base/lists.js'
import {MEGABYTE} from '../base/units.js'
import type {GitOptions} from './git.js'
import {git, gitBytes, WITHOUT_OWN_FILES} from './git.js'

/** Past these, hashing the uncommitted files would take longer than anyone expects. */
const LIMITS = {toLook: {files: 5000, megabytes: 64}, toKeep: {files: 100_000, megabytes: 1024}}

const LIST_DIRTY = ['ls-files', '-z', '--modified', '--others', '--exclude-standard', '--', '.', ...WITHOUT_OWN_FILES]

interface KeepOptions {
  isLeftOut?(file: string): boolean
  objects?: string
  /** From `listDirty`, when that has just been asked. */
  dirty?: string
  alsoIgnored?: string
}

/** A copy of git's index that holds a folder as it is on disk. The real index is only read. */
export class PrivateIndex {
  readonly folder: string
  readonly file: string
  /** Ends the git commands that are started from now on. */
  signal: AbortSignal | undefined
  /** Repositories inside the folder, whose files git cannot record. */
  nestedRepositories: string[] = []
  private readonly env: Record<string, string>
  private readonly limits: (typeof LIMITS)['toLook']

  private constructor(folder: string, source: string, scratch: string, objects?: string) {
    mkdirSync(scratch, {recursive: true, mode: 0o700})
    const own = mkdtempSync(join(scratch, 'index-'))
    this.folder = folder
    this.file = join(own, 'index')
    this.limits = objects ? LIMITS.toLook : LIMITS.toKeep
    // Quoted, because a colon would split the path in two.
    const ownObjects = objects && {GIT_OBJECT_DIRECTORY: own, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects)}
    this.env = {GIT_INDEX_FILE: this.file, ...ownObjects}
    copyIndex(source, this.file)
  }

  /** With objects of its own in `scratch`, so that nothing at all is added to the repository. */
  static async of(folder: string, scratch: string, signal?: AbortSignal): Promise<PrivateIndex> {
    const [paths, dirty] = await Promise.all([
      git(folder, ['rev-parse', '--git-path', 'index', '--git-path', 'objects']),
      listDirty(folder, {signal}),
    ])
    const [source, objects] = paths.split('\n').map((path) => resolve(folder, path)) as [string, string]
    const index = new PrivateIndex(folder, source, scratch, objects)
    index.signal = signal
    await index.record(dirty)
    return index
  }

  /** With its objects in the repository, where they can be committed, unless the repository's `objects` are only lent. */
  static async kept(
    folder: string,
    source: string,
    scratch: string,
    {isLeftOut, objects, dirty, alsoIgnored = ''}: KeepOptions = {},
  ): Promise<PrivateIndex> {
    const index = new PrivateIndex(folder, source, scratch, objects)
    await index.record(`${dirty ?? (await index.dirty())}\0${alsoIgnored}`, isLeftOut)
    return index
  }

  git(args: string[], input?: string): Promise<string> {
    return git(this.folder, args, {env: this.env, input, signal: this.signal})
  }

  gitBytes(args: string[]): Promise<Buffer> {
    return gitBytes(this.folder, args, {env: this.env, signal: this.signal})
  }

  /** The files that differ from this index, for `record`. Empty when there is none. */
  dirty(): Promise<string> {
    return this.git(LIST_DIRTY)
  }

  async record(dirty: string, isLeftOut?: (file: string) => boolean): Promise<void> {
    const paths = [...new Set(dirty.split('\0'))].filter((path) => path !== '' && !isLeftOut?.(path))
    this.nestedRepositories = paths.filter((path) => path.endsWith('/'))
    const files = paths.filter((path) => !path.endsWith('/'))
    if (files.length === 0) return
    const {limits} = this
    if (
      files.length > limits.files ||
      sum(files.map((file) => linkStat(join(this.folder, file))?.size ?? 0)) > limits.megabytes * MEGABYTE
    ) {
      const message = `There is more uncommitted content than the limit of ${limits.files} files or ${limits.megabytes} MB.`
      throw new OmaError('limit', message, 'Commit it, or add it to .gitignore.')
    }
    await this.git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], files.join('\0'))
  }
}

/** The files that differ from the real index, each followed by a NUL. */
export function listDirty(folder: string, options?: GitOptions): Promise<string> {
  return git(folder, LIST_DIRTY, options)
}

export function copyIndex(source: string, target: string): void {
  const original = statIfPresent(source)
  if (!original) return
  copyFileSync(source, target)
  // git compares files' times with the index's own to know which entries it can trust.
  utimesSync(target, original.atime, original.mtime)
}
