import {existsSync, readFileSync} from 'node:fs'
import {dirname, join, resolve} from 'node:path'
import {setImmediate as nextTurn} from 'node:timers/promises'
import {memoize} from '../base/memoize.js'
import {withLock} from '../process/lock.js'
import {COUNTS_AND_PATCH, type Difference, differenceFrom, NO_DIFFERENCE} from './changes.js'
import {GitError, git, gitBytes, tryGit} from './git.js'
import {listDirty, PrivateIndex} from './private-index.js'
import {stampOf} from './stamp.js'

/** oma's commits are bookkeeping, and must work where the user has set no identity. */
const IDENTITY = {
  GIT_AUTHOR_NAME: 'oma',
  GIT_AUTHOR_EMAIL: 'oma@localhost',
  GIT_COMMITTER_NAME: 'oma',
  GIT_COMMITTER_EMAIL: 'oma@localhost',
}

export const UNCOMMITTED_MESSAGE = 'The checkout as the agent was given it'

/** A folder's files as a git tree, with the index that holds them. */
export interface Snapshot {
  tree: string
  index: PrivateIndex
}

interface Start {
  tree: string
  commit: string
}

export interface Merge {
  /** With conflict markers where there are conflicts. */
  tree: string
  conflicts: string[]
}

/** The user's checkout and the repository behind it. Nothing here touches the user's index, HEAD or stash. */
export class Repository {
  readonly top: string
  private readonly commonDir: string
  private readonly indexFile: string
  private nextStart: Promise<Start> | undefined
  private lastStart: (Start & {version?: string}) | undefined

  static readonly at = memoize(async (top: string): Promise<Repository> => {
    const paths = await git(top, ['rev-parse', '--git-common-dir', '--git-path', 'index'])
    return new Repository(top, ...(paths.split('\n').map((path) => resolve(top, path)) as [string, string]))
  })

  private constructor(top: string, commonDir: string, indexFile: string) {
    this.top = top
    this.commonDir = commonDir
    this.indexFile = indexFile
  }

  /** `checkout` is held briefly, to read or write the checkout or the list of worktrees. `merge` is the merge queue. */
  locked<T>(
    name: 'checkout' | 'merge' | `worktree-${string}`,
    work: () => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    return withLock(join(this.commonDir, 'oma-locks', name), work, signal)
  }

  git(args: string[]): Promise<string> {
    return git(this.top, args, {env: IDENTITY})
  }

  async snapshot(scratch: string, dirty?: string): Promise<Snapshot> {
    return snapshotOf(await PrivateIndex.kept(this.top, this.indexFile, scratch, {dirty}))
  }

  /** The checkout as a commit. Tasks that ask while one waits for the lock share its answer, taken after all asked. */
  startingPoint(scratch: string): Promise<Start> {
    this.nextStart ??= this.locked('checkout', async () => {
      await nextTurn()
      this.nextStart = undefined
      const index = stampOf([this.indexFile, ...this.filesBehindHead()])
      const dirty = await listDirty(this.top)
      const files = stampOf(dirty.split('\0').flatMap((file) => (file ? join(this.top, file) : [])))
      // The tasks of a plan mostly meet the same checkout, and hashing its uncommitted files again would be a waste.
      const version = index !== undefined && files !== undefined ? index + files : undefined
      if (version === undefined || version !== this.lastStart?.version) {
        const [{tree}, head] = await Promise.all([this.snapshot(scratch, dirty), headOf(this.top)])
        this.lastStart = {version, tree, commit: await this.startCommit([tree, ...head].join(' '))}
      }
      return this.lastStart
    })
    return this.nextStart
  }

  /** One of them is replaced whenever HEAD comes to mean another commit. */
  private filesBehindHead(): string[] {
    const gitDir = dirname(this.indexFile)
    const head = join(gitDir, 'HEAD')
    const branch = /^ref: (.+)/.exec(readFileSync(head, 'utf8'))?.[1] ?? 'HEAD'
    const tables = [gitDir, this.commonDir].map((folder) => join(folder, 'reftable', 'tables.list'))
    return [head, join(this.commonDir, branch), ...tables]
  }

  /** One commit for one state, so that worktrees made from it are alike. */
  private readonly startCommit = memoize(async (state: string): Promise<string> => {
    const [tree = '', head, headTree] = state.split(' ')
    return head && headTree === tree ? head : this.commit(tree, head, UNCOMMITTED_MESSAGE)
  })

  /** HEAD itself when it has this tree, else a commit on top of it. */
  async commitOnHead(tree: string, message: string, folder = this.top): Promise<string> {
    const [head, headTree] = await headOf(folder)
    return head && headTree === tree ? head : this.commit(tree, head, message)
  }

  commit(tree: string, parent: string | undefined, message: string): Promise<string> {
    return this.git(['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), '-m', message, tree])
  }

  readonly treeOf = memoize(
    (commit: string): Promise<string> => this.git(['rev-parse', '--verify', `${commit}^{tree}`]),
  )

  get isSparse(): boolean {
    return existsSync(join(dirname(this.indexFile), 'info', 'sparse-checkout'))
  }

  get objectsDir(): string {
    return join(this.commonDir, 'objects')
  }

  worktreeGitDir(name: string): string {
    return join(this.commonDir, 'worktrees', name)
  }

  /** Undefined when there is no such thing. */
  resolve(name: string): Promise<string | undefined> {
    return tryGit(this.top, ['rev-parse', '--verify', '--quiet', '--end-of-options', name])
  }

  /** A three-way merge of trees, done in the object store alone. */
  async merge(base: string, ours: string, theirs: string): Promise<Merge> {
    if (base === ours || ours === theirs) return {tree: theirs, conflicts: []}
    if (base === theirs) return {tree: ours, conflicts: []}
    // Before 2.40, git finds the base only through history.
    const root = await this.commit(base, undefined, 'base')
    const sides = await Promise.all([this.commit(ours, root, 'checkout'), this.commit(theirs, root, 'agent')])
    let isClean = true
    const output = await this.git(['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ...sides]).catch(
      (error) => {
        if (!(error instanceof GitError) || error.exitCode !== 1 || error.stdout.length === 0) throw error
        isClean = false
        return error.stdout.toString()
      },
    )
    const [tree, ...files] = output.split('\0').filter(Boolean) as [string, ...string[]]
    return {tree, conflicts: isClean || files.length > 0 ? [...new Set(files)] : ['a renamed folder']}
  }

  async difference(from: string, to: string): Promise<Difference> {
    return from === to
      ? NO_DIFFERENCE
      : differenceFrom(await gitBytes(this.top, ['diff-tree', '-r', ...COUNTS_AND_PATCH, from, to]))
  }

  /** Paths from the top. `kinds` is git's diff filter, such as `A` for added. */
  async changedPaths(from: string, to: string, kinds = 'ADMT'): Promise<string[]> {
    const output = await this.git(['diff-tree', '-r', '-z', '--name-only', `--diff-filter=${kinds}`, from, to])
    return output.split('\0').filter(Boolean)
  }
}

export async function snapshotOf(index: PrivateIndex): Promise<Snapshot> {
  return {tree: await index.git(['write-tree']), index}
}

/** The commit and its tree; nothing before the first commit. */
async function headOf(folder: string): Promise<string[]> {
  return (await tryGit(folder, ['rev-parse', 'HEAD', 'HEAD^{tree}']))?.split('\n') ?? []
}
