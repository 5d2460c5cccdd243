import {existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync} from 'node:fs'
import {rm} from 'node:fs/promises'
import {basename, join} from 'node:path'
import {linkStat, statIfPresent} from '../base/files.js'
import {git, tryGit, WITHOUT_OWN_FILES} from '../git/git.js'
import {copyIndex, PrivateIndex} from '../git/private-index.js'
import {Repository, type Snapshot, snapshotOf} from '../git/repository.js'
import {switchFiles} from '../git/switch-files.js'
import type {Shell} from '../process/shell.js'
import {provisionWorktree} from './provision/provision.js'

// In the worktree's git folder. The index is oma's own, so that what the agent stages or force-adds changes nothing.
const OWN_INDEX = 'oma-index'
const PROVIDED = 'oma-provided.json'

/** Ignored folders and files that a build, an install or a test run makes again. Under `src`, a `build` is code. */
const REGENERABLE =
  /^(?!(.*\/)?src\/)(.*\/)?(dist|build|out|target|coverage)\/|(^|\/)(node_modules|\.venv|__pycache__|\.(next|nuxt|svelte-kit|turbo|cache|gradle|dart_tool|nyc_output|\w+_cache)|[^/]+\.egg-info)\/|\.(tsbuildinfo|pyc|eslintcache)$/

/** Keeps a merge, a resume and a cleanup from working on one worktree at once. */
export async function withWorktreeLock<T>(
  {top, path}: {top: string; path: string},
  work: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  return (await Repository.at(top)).locked(`worktree-${basename(path)}`, work, signal)
}

/** One of oma's worktrees on disk. Its HEAD is detached, so the run's branch stays free to be checked out. */
export class Worktree {
  readonly path: string
  private readonly repository: Repository

  constructor(repository: Repository, path: string) {
    this.repository = repository
    this.path = path
  }

  /** False too for one whose making was cut short. */
  get isReady(): boolean {
    return existsSync(join(this.path, '.git')) && existsSync(join(this.gitDir, PROVIDED))
  }

  /** Returns notes for the user. Without a shell it gets no dependencies. */
  async create(commit: string, workspace: string, shell: Shell | undefined): Promise<string[]> {
    const {repository, path} = this
    // git trips over a worktree that another process is adding. The slow part, writing the files, needs no lock.
    await repository.locked('checkout', async () => {
      await rm(this.gitDir, {recursive: true, force: true})
      await repository.git(['worktree', 'add', '--detach', '--no-checkout', path, commit])
    })
    await git(path, ['read-tree', '--reset', '-u', '--no-recurse-submodules', 'HEAD'])
    copyIndex(join(this.gitDir, 'index'), join(this.gitDir, OWN_INDEX))
    mkdirSync(workspace, {recursive: true})
    const {paths, notes} = shell
      ? await provisionWorktree({checkout: repository.top, worktree: path, workspace, shell})
      : {paths: [], notes: []}
    writeFileSync(
      join(this.gitDir, PROVIDED),
      JSON.stringify(Object.fromEntries(paths.map((entry) => [entry, this.stampOf(entry)]))),
    )
    return notes
  }

  /** `onlyToLook` adds nothing to the repository, and its tree is good only for comparing. */
  async snapshot(scratch: string, {onlyToLook = false} = {}): Promise<Snapshot> {
    const provided = Object.keys(this.provided())
    const isProvided = (file: string): boolean => provided.some((entry) => covers(entry, file))
    return snapshotOf(
      await PrivateIndex.kept(this.path, join(this.gitDir, OWN_INDEX), scratch, {
        alsoIgnored: await this.forceAdded(),
        isLeftOut: isProvided,
        objects: onlyToLook ? this.repository.objectsDir : undefined,
      }),
    )
  }

  /** Gives the worktree the files of `tree`, as uncommitted changes on top of `head`. Returns why it could not. */
  async moveTo(now: Snapshot, tree: string, head: string): Promise<string | undefined> {
    const obstacle = await switchFiles(this.repository, now, tree)
    if (obstacle) return obstacle
    copyIndex(now.index.file, join(this.gitDir, OWN_INDEX))
    // Detached first, or the reset would move whatever branch the agent has switched to.
    await git(this.path, ['update-ref', '--no-deref', 'HEAD', head])
    await git(this.path, ['reset', '--quiet', '--mixed'])
    return undefined
  }

  /** Whether it is just as it was made from `commit`, with not even an ignored file more. One git call tells. */
  async isAsNew(commit: string): Promise<boolean> {
    const isPlain = Object.keys(this.provided()).length === 0 && !existsSync(join(this.path, '.gitmodules'))
    if (!isPlain || !this.hasOwnIndexOnly || this.head !== commit) return false
    return (await git(this.path, ['ls-files', '--modified', '--others', '--directory'])) === ''
  }

  /** What `git worktree move` does, and the git folder takes the new name too. */
  async rename(path: string): Promise<Worktree> {
    const moved = new Worktree(this.repository, path)
    await this.repository.locked('checkout', async () => {
      renameSync(this.gitDir, moved.gitDir)
      renameSync(this.path, path)
      // Removed first, because some file systems flush a file that is overwritten.
      for (const [file, content] of [
        [join(path, '.git'), `gitdir: ${moved.gitDir}`],
        [join(moved.gitDir, 'gitdir'), join(path, '.git')],
      ] as const) {
        rmSync(file)
        writeFileSync(file, `${content}\n`)
      }
    })
    return moved
  }

  /** Undefined while HEAD is `base` or after it. Otherwise the last commit that the two share, or '' for none. */
  async strayedFrom(base: string): Promise<string | undefined> {
    if (this.head === base) return undefined
    const shared = (await tryGit(this.path, ['merge-base', base, 'HEAD'])) ?? ''
    return shared === base ? undefined : shared
  }

  /** Work that no commit of this repository can hold: in submodules and in nested repositories. */
  async strandedWork({index}: Snapshot, base: string): Promise<string[]> {
    if (!existsSync(join(this.path, '.gitmodules'))) return index.nestedRepositories
    const raw = await index.git(['diff-index', '--raw', '--ignore-submodules=none', base])
    return [
      ...index.nestedRepositories,
      ...[...raw.matchAll(/^:\d+ 160000 .*\t(.*)$/gm)].map(([, path]) => path as string),
    ]
  }

  /** Ignored files that were made or changed here, and that exist nowhere else. */
  async newIgnoredFiles({index}: Snapshot, {withRegenerable = false} = {}): Promise<string[]> {
    const provided = Object.entries(this.provided())
    const isAsProvided = (file: string): boolean =>
      provided.some(([entry, stamp]) => covers(entry, file) && stamp === this.stampOf(entry))
    const list = async (...more: string[]): Promise<string[]> =>
      (await index.git(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', ...more]))
        .split('\0')
        .filter((file) => file !== '' && !isAsProvided(file) && (withRegenerable || !REGENERABLE.test(file)))
    const entries = await list('--directory', '--no-empty-directory')
    // A folder is listed as a whole even when it holds only what was provided, or what can be made again.
    const innermost = entries.filter((entry) => !entries.some((other) => other !== entry && covers(entry, other)))
    return innermost.some((entry) => entry.endsWith('/'))
      ? list('--', ...innermost.map((entry) => `:(literal)${entry}`))
      : innermost
  }

  async remove(): Promise<void> {
    await rm(this.path, {recursive: true, force: true})
    // Not `git worktree prune`, which would also forget the user's worktrees on a disk that is not mounted.
    await this.repository.locked('checkout', () => rm(this.gitDir, {recursive: true, force: true}))
  }

  /** Ignored files that the agent told git to track all the same. */
  private async forceAdded(): Promise<string> {
    if (this.hasOwnIndexOnly) return ''
    return git(this.path, [
      'ls-files',
      '-z',
      '--cached',
      '--ignored',
      '--exclude-standard',
      '--',
      '.',
      ...WITHOUT_OWN_FILES,
    ])
  }

  /** Whether git's index is still the one that oma copied. */
  private get hasOwnIndexOnly(): boolean {
    const [real, own] = ['index', OWN_INDEX].map((name) => statIfPresent(join(this.gitDir, name)))
    return Math.abs((real?.mtimeMs ?? 0) - (own?.mtimeMs ?? 0)) < 1
  }

  private get head(): string {
    return readFileSync(join(this.gitDir, 'HEAD'), 'utf8').trim()
  }

  private get gitDir(): string {
    // git names it after the worktree. The `.git` file says so too, but the agent can rewrite that.
    return this.repository.worktreeGitDir(basename(this.path))
  }

  private provided(): Record<string, string> {
    return JSON.parse(readFileSync(join(this.gitDir, PROVIDED), 'utf8'))
  }

  /** Dependency folders are expected to change, so only files get a stamp. */
  private stampOf(entry: string): string {
    const file = entry.endsWith('/') ? undefined : linkStat(join(this.path, entry))
    return file ? `${file.size} ${file.mtimeMs}` : ''
  }
}

function covers(entry: string, file: string): boolean {
  return entry.endsWith('/') ? file.startsWith(entry) : file === entry
}
