import {OmaError} from '../base/errors.js'
import {displayPath} from '../base/paths.js'
import {withTempFolder} from '../base/temp-folder.js'
import {forkPoint} from './fork-point.js'
import {git, tryGit, WITHOUT_OWN_FILES} from './git.js'
import {PrivateIndex} from './private-index.js'

/** Plumbing commands, which ignore the user's diff settings and run no diff driver. */
const PATCH = ['--patch', '--find-renames', '--no-color']

export interface DiffRange {
  /** The diff starts where HEAD left this ref. Without one: at HEAD, or at the commit before when `uncommitted` is off. */
  base?: string
  /** Whether it ends at the files on disk, untracked ones included, or at HEAD. */
  uncommitted: boolean
}

/** The patch of a folder, with paths from that folder. */
export async function diffOf(folder: string, {base, uncommitted}: DiffRange): Promise<string> {
  const emptyTree = await tryGit(folder, ['rev-parse', '--show-toplevel']).then(
    (top) => top && git(folder, ['hash-object', '-t', 'tree', '--stdin']),
  )
  if (!emptyTree) {
    throw new OmaError(
      'invalid_input',
      `${displayPath(folder)} is not in a git repository.`,
      'For a review of all its code: oma agent:spawn code-reviewer "Review this folder"',
    )
  }
  const commit = (name: string): Promise<string | undefined> =>
    tryGit(folder, ['rev-parse', '--verify', '--quiet', name])
  const from =
    base === undefined ? ((await commit(uncommitted ? 'HEAD' : 'HEAD^')) ?? emptyTree) : await forkPoint(folder, base)
  const paths = ['--relative', '--', '.', ...WITHOUT_OWN_FILES]
  if (!uncommitted)
    return git(folder, ['diff-tree', '-r', ...PATCH, from, (await commit('HEAD')) ?? emptyTree, ...paths])

  return withTempFolder(async (scratch) =>
    (await PrivateIndex.of(folder, scratch)).git(['diff-index', '--cached', ...PATCH, from, ...paths]),
  )
}
