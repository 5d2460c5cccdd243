import {copyFileSync, lstatSync, mkdirSync, utimesSync} from 'node:fs'
import {join, resolve} from 'node:path'
import {execa} from 'execa'
import {MEGABYTE, statIfPresent} from '../base/files.js'

export interface Changes {
  files: number
  added: number
  removed: number
}

/** Past these, hashing the uncommitted files would hold up the run, so changes are not counted. */
const MAX_DIRTY_FILES = 5000
const MAX_DIRTY_BYTES = 64 * MEGABYTE

const OWN_FILES = [':(exclude,glob)**/.serena/**', ':(exclude,glob)**/.agents/results/**']
const LIST_DIRTY = ['ls-files', '-z', '--modified', '--others', '--exclude-standard', '--', '.', ...OWN_FILES]

/**
 * Notes how `folder` looks now, and returns a function that counts what has changed in it since; either gives null
 * when git cannot tell. It works on a copy of the index and a private object folder in `scratch`, so the repository
 * is only read.
 */
export async function watchChanges(folder: string, scratch: string): Promise<(() => Promise<Changes | null>) | null> {
  const git = async (args: string[], env: Record<string, string> = {}, input = ''): Promise<string> =>
    (await execa('git', ['-c', 'core.splitIndex=false', ...args], {cwd: folder, env, input})).stdout

  try {
    const [paths, dirtyAtStart] = await Promise.all([
      git(['rev-parse', '--git-path', 'index', '--git-path', 'objects']),
      git(LIST_DIRTY),
    ])
    const [index, objects] = paths.split('\n').map((path) => resolve(folder, path)) as [string, string]
    const env = privateStore(index, objects, scratch)
    const record = async (dirty: string): Promise<void> => {
      const files = hashable(folder, dirty)
      if (files) await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], env, files)
    }
    await record(dirtyAtStart)

    const count = async (): Promise<Changes> => {
      const dirty = await git(LIST_DIRTY, env)
      if (!dirty) return {files: 0, added: 0, removed: 0}
      const before = await git(['write-tree'], env)
      await record(dirty)
      return sumNumstat(await git(['diff-index', '--cached', '--numstat', '--find-renames', before], env))
    }
    return () => count().catch(() => null)
  } catch {
    return null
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

/** The listing without nested repositories, which end in a slash. */
function hashable(folder: string, listing: string): string {
  const files = [...new Set(listing.split('\0'))].filter((file) => file !== '' && !file.endsWith('/'))
  const sizeOf = (file: string): number => lstatSync(join(folder, file), {throwIfNoEntry: false})?.size ?? 0
  if (files.length > MAX_DIRTY_FILES || files.reduce((sum, file) => sum + sizeOf(file), 0) > MAX_DIRTY_BYTES) {
    throw new RangeError('Too much uncommitted content to compare')
  }
  return files.join('\0')
}

function sumNumstat(numstat: string): Changes {
  const changes = {files: 0, added: 0, removed: 0}
  for (const [, added, removed] of numstat.matchAll(/^(\S+)\t(\S+)\t/gm)) {
    changes.files += 1
    // A binary file has "-" for both.
    changes.added += Number(added) || 0
    changes.removed += Number(removed) || 0
  }
  return changes
}
