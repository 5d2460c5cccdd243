import {existsSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {namesIn, statIfPresent} from '../base/files.js'
import {gitNames, tryGit} from '../git/git.js'
import type {Work} from './work.js'

// What an agent has done with the git repository of its worktree, which goes when the worktree is given back.

/**
 * An agent that switches to another of the user's commits and stays there has that commit's files, and a merge would read
 * all their differences as its work. This puts its own changes back on what it was given. Returns notes for the user.
 */
export async function returnToStart(work: Work): Promise<string[]> {
  const {worktree, repository, commits} = work
  const head = work.state.start?.head
  const switchedTo = worktree?.isReady && head && lastSwitchIn(worktree.path)
  if (!switchedTo) return []
  const listing = ['rev-list', '--first-parent', '--parents', switchedTo, '--not', '--alternate-refs', head]
  const ownCommits = await tryGit(worktree.path, listing)
  // The newest of the user's commits on that line. An orphan branch has none.
  const base = ownCommits ? ownCommits.split('\n').at(-1)?.split(' ')[1] : switchedTo
  if (base === head || ownCommits === undefined) return []
  const {before, after} = await work.change()
  const from = base ? (await commits.of(base, undefined, before)).exact : await repository.emptyTree()
  const {tree, conflicts} = await repository.merge(from, before.exact, after)
  await work.replace(tree, [...work.state.conflicts, ...conflicts])
  return [`The agent switched to ${switchedTo.slice(0, 12)}. Only what it changed there counts as its work.`]
}

function lastSwitchIn(worktree: string): string | undefined {
  const reflog = join(worktree, '.git', 'logs', 'HEAD')
  const entries = statIfPresent(reflog) ? readFileSync(reflog, 'utf8').split('\n') : []
  return entries.findLast((entry) => entry.includes('\tcheckout: moving'))?.split(' ')[1]
}

/** Copies stashes, and commits whose work is not in the files, to the user's repository. Returns notes for the user. */
export async function keepAbandonedCommits(work: Work): Promise<string[]> {
  const {worktree, repository, state} = work
  // Without a reflog, no commit was made there.
  if (!worktree?.isReady || namesIn(join(worktree.path, '.git', 'logs')).length === 0) return []
  const {path} = worktree
  const linesOf = async (args: string[]): Promise<string[]> =>
    (await tryGit(path, args))?.split('\n').filter(Boolean) ?? []
  const [stashes, rows] = await Promise.all([
    existsSync(join(path, '.git', 'logs', 'refs', 'stash'))
      ? linesOf(['rev-list', '--walk-reflogs', 'refs/stash'])
      : ([] as string[]),
    linesOf([
      'rev-list',
      '--parents',
      '--all',
      '--reflog',
      '--not',
      '--alternate-refs',
      ...(state.start?.head ? [state.start.head] : []),
    ]),
  ])
  const parents = new Set(rows.flatMap((row) => row.split(' ').slice(1)))
  const tips = rows
    .map((row) => row.split(' ')[0] as string)
    .filter((commit) => !parents.has(commit) && !stashes.includes(commit))
  const abandoned = [...stashes, ...(await withLostFiles(work, path, tips))]
  const notes: string[] = []
  for (const commit of abandoned) {
    const ref = `refs/oma/kept/${state.id}-${commit.slice(0, 7)}`
    const quietly = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc']
    await repository.git([
      '-c',
      'protocol.file.allow=always',
      '-c',
      'protocol.version=2',
      'fetch',
      ...quietly,
      '--',
      join(path, '.git'),
      `+${commit}:${ref}`,
    ])
    notes.push(
      stashes.includes(commit)
        ? `The agent left work in a stash, which is not merged. Take it with: git stash apply ${ref}`
        : `The agent left work in a commit that it moved away from, which is not merged. See it with: git show ${ref}`,
    )
  }
  return notes
}

/** Not those that were amended or built upon: every file that they change is changed in the worktree too. */
async function withLostFiles(work: Work, worktree: string, commits: string[]): Promise<string[]> {
  if (commits.length === 0) return []
  const change = await work.change()
  const {before} = change
  const changed = new Set((await work.repository.changesBetween(before.exact, change.after)).map(({path}) => path))
  const lost: string[] = []
  for (const commit of commits) {
    const [own, differing] = await Promise.all([
      gitNames(worktree, [
        'log',
        '-z',
        '--format=',
        '--name-only',
        '--no-renames',
        commit,
        '--not',
        '--alternate-refs',
      ]),
      gitNames(worktree, ['diff-tree', '-r', '-z', '--name-only', before.stored, commit]),
    ])
    const isNew = new Set(differing)
    if (own.some((file) => isNew.has(file) && !changed.has(file))) lost.push(commit)
  }
  return lost
}
