import {OmaError} from '../base/errors.js'
import {tryGit} from './git.js'

export async function forkPoint(folder: string, base: string): Promise<string> {
  const commit = await tryGit(folder, ['merge-base', '--end-of-options', base, 'HEAD'])
  if (commit) return commit
  throw new OmaError(
    'invalid_input',
    `"${base}" is no commit that shares history with HEAD.`,
    'Give a branch, tag or commit, such as main. A shallow clone may need: git fetch --unshallow',
  )
}
