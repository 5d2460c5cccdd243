import {copyFileSync, existsSync, mkdirSync} from 'node:fs'
import {join} from 'node:path'
import {gitDirOf} from '../../git/folders.js'
import {tryGit} from '../../git/git.js'
import {readHead} from '../../git/head.js'
import {readGitSeed, writePrivateGit} from '../private-git.js'
import type {Places} from './relocate.js'

/** Makes a repository of each submodule's folder, as it is in the checkout. Its files have come as side files. */
export async function giveSubmodulesGit({checkout, worktree}: Places, submodules: string[]): Promise<void> {
  const give = async (path: string): Promise<void> => {
    const [source, target] = [join(checkout, path), join(worktree, path)]
    const [head, {branch}, seed] = await Promise.all([
      tryGit(source, ['rev-parse', '--verify', 'HEAD']),
      readHead(source),
      readGitSeed(source),
    ])
    mkdirSync(target, {recursive: true})
    writePrivateGit(source, target, {head: head ?? null, branch}, seed)
    const index = join(gitDirOf(source), 'index')
    if (existsSync(index)) copyFileSync(index, join(target, '.git', 'index'))
  }
  await Promise.all(submodules.map(give))
}
