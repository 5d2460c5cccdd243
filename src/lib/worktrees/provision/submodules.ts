import {existsSync} from 'node:fs'
import {mkdir, rm} from 'node:fs/promises'
import {join} from 'node:path'
import {messageOf} from '../../base/errors.js'
import {oneLine} from '../../base/text.js'
import {git} from '../../git/git.js'
import {listFiles, listIgnored} from './ignored.js'

export interface Submodules {
  /** What the checkout's submodules ignore, from the checkout's top. */
  ignored: string[]
  notes: string[]
}

const GITLINK_MODE = '160000'

/** Gives the worktree each submodule that the checkout has initialised, and theirs in turn. */
export async function cloneSubmodules(checkout: string, worktree: string, parent = ''): Promise<Submodules> {
  const found: Submodules = {ignored: [], notes: []}
  if (!existsSync(join(worktree, parent, '.gitmodules'))) return found
  const links = (await listFiles(join(worktree, parent), ['--stage'])).filter((row) => row.startsWith(GITLINK_MODE))
  for (const path of links.map((row) => join(parent, row.slice(row.indexOf('\t') + 1)))) {
    const source = join(checkout, path)
    if (!existsSync(join(source, '.git'))) continue
    try {
      const [ignored, changed] = await Promise.all([
        listIgnored(source),
        git(source, ['--no-optional-locks', 'status', '--porcelain', '--ignore-submodules=dirty']),
      ])
      await cloneAtHead(source, join(worktree, path))
      const nested = await cloneSubmodules(checkout, worktree, path)
      found.ignored = found.ignored.concat(
        ignored.map((entry) => join(path, entry)),
        nested.ignored,
      )
      if (changed)
        found.notes.push(`The worktree lacks the uncommitted changes in submodule ${path}. Commit them there.`)
      found.notes.push(...nested.notes)
    } catch (error) {
      found.notes.push(`The worktree lacks submodule ${path}: ${oneLine(messageOf(error))}`)
    }
  }
  return found
}

/** `git submodule update` would use the network, and write to the configuration that the checkout shares. */
async function cloneAtHead(source: string, target: string): Promise<void> {
  if (existsSync(join(target, '.git'))) return
  const head = await git(source, ['rev-parse', 'HEAD'])
  const env = {GIT_ALLOW_PROTOCOL: 'file', GIT_LFS_SKIP_SMUDGE: '1'}
  try {
    await git(source, ['clone', '--quiet', '--shared', '--no-checkout', '--origin=origin', source, target], {env})
    await git(target, ['checkout', '--quiet', '--detach', head], {env})
    // A push would otherwise land in the checkout's submodule.
    await git(target, ['remote', 'remove', 'origin'])
  } catch (error) {
    // An empty folder is what git takes for a submodule that is not initialised.
    await rm(target, {recursive: true, force: true})
    await mkdir(target)
    throw error
  }
}
