import {copyFileSync, cpSync, existsSync, mkdirSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {namesIn} from '../base/files.js'
import {commonDirOf, gitDirOf} from '../git/folders.js'
import {gitBytes, tryGit} from '../git/git.js'

/** Where a repository stands, as far as its HEAD and refs go. */
export interface GitPosition {
  /** Null before the first commit. */
  head: string | null
  /** Null when HEAD is detached. */
  branch: string | null
}

/** What is the same for every worktree of a repository, and takes a git command to find out. */
export interface GitSeed {
  /** In the format of `packed-refs`. */
  refs: Buffer
  objectFormat: string
  /** As git finds it in the checkout. A conditional include that sets it there does not match the worktree. */
  identity: string[]
}

/** Copied where the checkout has them. */
const FROM_COMMON_DIR = ['info/exclude', 'info/attributes', 'shallow']
const FROM_GIT_DIR = ['info/sparse-checkout', 'MERGE_HEAD', 'MERGE_MSG']

export async function readGitSeed(top: string): Promise<GitSeed> {
  const [refs, config] = await Promise.all([
    // Not the stash, which is the user's own, nor what other tools keep.
    gitBytes(top, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/tags', 'refs/remotes']),
    tryGit(top, ['config', '-z', '--get-regexp', '^(user\\.(name|email)|extensions\\.objectformat)$']),
  ])
  const values = new Map(config?.split('\0').map((row) => row.split('\n') as [string, string]))
  const identity = ['name', 'email'].flatMap((key) =>
    values.has(`user.${key}`) ? `${key} = ${JSON.stringify(values.get(`user.${key}`))}` : [],
  )
  return {refs, objectFormat: values.get('extensions.objectformat') ?? 'sha1', identity}
}

/**
 * Makes `folder/.git` a repository that shows what the one at `top` does, and only borrows its objects and settings.
 * Whatever an agent does to its refs, stash, hooks or config stays there. It has no index yet.
 */
export function writePrivateGit(
  top: string,
  folder: string,
  {head, branch}: GitPosition,
  seed: GitSeed,
  ignored: string[] = [],
): void {
  const [gitDir, commonDir, own] = [gitDirOf(top), commonDirOf(top), join(folder, '.git')]
  for (const name of ['objects/info', 'refs', 'info']) mkdirSync(join(own, name), {recursive: true})
  const config = [
    '[include]',
    ...[join(commonDir, 'config'), join(gitDir, 'config.worktree')].map((path) => `path = ${JSON.stringify(path)}`),
    '[core]\nrepositoryFormatVersion = 1\nbare = false\nlogAllRefUpdates = true\nfsmonitor = false\nsplitIndex = false',
    `[extensions]\nobjectFormat = ${seed.objectFormat}`,
    // Either would start a process that outlives the command.
    '[gc]\nauto = 0\n[maintenance]\nauto = false',
    '[user]',
    ...seed.identity,
  ]
  writeFileSync(join(own, 'config'), `${config.join('\n')}\n`)
  writeFileSync(join(own, 'objects/info/alternates'), `${JSON.stringify(join(commonDir, 'objects'))}\n`)
  writeFileSync(join(own, 'packed-refs'), seed.refs)
  writeFileSync(join(own, 'HEAD'), branch === null ? `${head}\n` : `ref: refs/heads/${branch}\n`)
  // The seed can be older than this commit.
  if (branch !== null && head !== null && !seed.refs.includes(`${head} refs/heads/${branch}\n`)) {
    mkdirSync(dirname(join(own, 'refs/heads', branch)), {recursive: true})
    writeFileSync(join(own, 'refs/heads', branch), `${head}\n`)
  }

  const hooks = namesIn(join(commonDir, 'hooks')).filter((name) => !name.endsWith('.sample'))
  if (hooks.length > 0) mkdirSync(join(own, 'hooks'))
  for (const name of hooks)
    if (existsSync(join(commonDir, 'hooks', name)))
      cpSync(join(commonDir, 'hooks', name), join(own, 'hooks', name), {recursive: true, dereference: true})
  for (const [from, names] of [
    [commonDir, FROM_COMMON_DIR],
    [gitDir, FROM_GIT_DIR],
  ] as const)
    for (const name of names) if (existsSync(join(from, name))) copyFileSync(join(from, name), join(own, name))
  if (existsSync(join(gitDir, 'git-crypt')))
    cpSync(join(gitDir, 'git-crypt'), join(own, 'git-crypt'), {recursive: true})
  const patterns = ignored.map((path) => `\n/${path.replace(/[\\*?[]/g, '\\$&')}`)
  if (patterns.length > 0) writeFileSync(join(own, 'info/exclude'), `${patterns.join('')}\n`, {flag: 'a'})
}
