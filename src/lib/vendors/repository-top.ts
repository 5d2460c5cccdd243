import {realpathSync} from 'node:fs'
import {homeFolder} from '../base/environment.js'
import {statIfPresent} from '../base/files.js'
import {isInside} from '../base/paths.js'
import {findGitTop} from '../project/root.js'

/**
 * The folder that is open to an agent in `workspace`: the top of the project's repository, which holds its submodules
 * too, or the project's root outside git. Undefined when that is the workspace itself.
 */
export function topAbove({root, workspace}: {root: string; workspace: string}): string | undefined {
  const home = statIfPresent(homeFolder()) ? realpathSync(homeFolder()) : homeFolder()
  const candidates = isInside(workspace, root) ? [findGitTop(root), root] : []
  // A home folder that is kept in git is no project, and its settings are the user's own.
  const top = [...candidates, findGitTop(workspace)].find((folder) => folder && !isInside(home, folder))
  return top === workspace ? undefined : top
}
