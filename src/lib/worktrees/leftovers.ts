import {join} from 'node:path'
import {namesIn} from '../base/files.js'
import {MODES} from '../git/tree-diff.js'
import {covers} from './provision/ignored.js'
import type {Snapshot, Worktree} from './worktree.js'

// What a worktree can hold that no commit of the repository carries.

/** Ignored folders and files that a build, an install or a test run makes again. Under `src`, a `build` is code. */
const REGENERABLE =
  /^(?!(.*\/)?src\/)(.*\/)?(dist|build|out|target|coverage)\/|(^|\/)(node_modules|\.venv|__pycache__|\.(next|nuxt|svelte-kit|turbo|cache|gradle|dart_tool|nyc_output|\w+_cache)|[^/]+\.egg-info)\/|\.(tsbuildinfo|pyc|eslintcache)$/

/** Submodules that differ from the exact tree `base`, and repositories that were made inside the worktree. */
export async function workInOtherRepositories({index, files}: Snapshot, base: string): Promise<string[]> {
  if (!files.includes('.gitmodules')) return index.nestedRepositories
  const [raw, entries] = await Promise.all([
    index.git(['diff-index', '--raw', '--ignore-submodules=none', base]),
    index.names(['ls-files', '-z', '--stage']),
  ])
  const changed = [...raw.matchAll(/^:\d+ 160000 .*\t(.*)$/gm)].map(([, path]) => path as string)
  const submodules = entries
    .filter((row) => row.startsWith(MODES.submodule))
    .map((row) => row.slice(row.indexOf('\t') + 1))
  // git does not look into the folder of a submodule that is not checked out.
  const filled = submodules.filter((path) => {
    const names = namesIn(join(index.folder, path))
    return names.length > 0 && !names.includes('.git')
  })
  return [...new Set([...index.nestedRepositories, ...changed, ...filled])]
}

/** Ignored files that were made or changed in the worktree, and that exist nowhere else. */
export async function newIgnoredFiles(
  worktree: Worktree,
  {index}: Snapshot,
  {withRegenerable = false} = {},
): Promise<string[]> {
  const untouched = worktree.untouchedProvisions()
  const isNew = (file: string): boolean =>
    !untouched.some((entry) => covers(entry, file)) && (withRegenerable || !REGENERABLE.test(file))
  const list = async (...more: string[]): Promise<string[]> =>
    (await index.names(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', ...more])).filter(isNew)
  const entries = await list('--directory', '--no-empty-directory')
  // A folder is listed as a whole even when it holds only what was provided, or what can be made again.
  const innermost = entries.filter((entry) => !entries.some((other) => other !== entry && covers(entry, other)))
  return innermost.some((entry) => entry.endsWith('/'))
    ? list('--', ...innermost.map((entry) => `:(literal)${entry}`))
    : innermost
}
