import {existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync} from 'node:fs'
import {rm} from 'node:fs/promises'
import {basename, join} from 'node:path'
import {systemCode} from '../base/errors.js'
import {linkStat, replaceFile, statIfPresent} from '../base/files.js'
import {removeTree} from '../base/remove-tree.js'
import type {Trees} from '../git/convert.js'
import {git, gitNames, tryGit, WITHOUT_OWN_FILES} from '../git/git.js'
import {listFiles} from '../git/listing.js'
import {withCheckoutLock} from '../git/locks.js'
import {onDisk} from '../git/names.js'
import {type IndexOptions, PrivateIndex} from '../git/private-index.js'
import type {Repository} from '../git/repository.js'
import type {Shell} from '../process/shell.js'
import type {Permissions} from '../transaction/intent.js'
import {Journal} from '../transaction/journal.js'
import type {JournaledFolder} from '../transaction/transaction.js'
import {chosenPermissions, type GivenPermissions, setPermissions} from './permissions.js'
import {covers} from './provision/ignored.js'
import {provisionWorktree} from './provision/provision.js'

// These lie in the worktree's git folder.

/** oma's own index, of exact files, so that what the agent stages or force-adds changes nothing. */
const OWN_INDEX = 'oma-exact-index'
/** Format 1 had an index of stored files instead. */
const FORMAT_1_INDEX = 'oma-index'
/** Lists the dependencies that were put in. It is written last and removed first, and so marks a whole worktree. */
const PROVIDED = 'oma-provided.json'
const GIVEN_PERMISSIONS = 'oma-permissions.json'

/** A worktree's files as an exact tree, with the index that holds them. */
export interface Snapshot {
  tree: string
  index: PrivateIndex
  files: string[]
}

export interface Blueprint {
  /** Becomes HEAD. */
  commit: string
  trees: Trees
  /** The folder in the worktree that the agent works in. */
  workspace: string
  /** Those of the checkout's private and read-only files. */
  permissions?: Permissions
  /** Without one, the worktree gets no dependencies. */
  shell?: Shell
  scratch: string
}

/** One of oma's worktrees on disk. Its HEAD is detached, so the run's branch stays free to be checked out. */
export class Worktree {
  readonly path: string
  private readonly repository: Repository

  constructor(repository: Repository, path: string) {
    this.repository = repository
    this.path = path
  }

  get isReady(): boolean {
    return existsSync(join(this.path, '.git')) && existsSync(this.gitFile(PROVIDED))
  }

  /** Its making or its removal was cut off, so it holds nobody's work. */
  get isIncomplete(): boolean {
    return existsSync(this.gitDir) && !existsSync(this.gitFile(PROVIDED))
  }

  get target(): JournaledFolder {
    return {folder: this.path, journal: new Journal(this.gitFile('oma'))}
  }

  /** Returns notes for the user. */
  async create({commit, trees, workspace, permissions = {}, shell, scratch}: Blueprint): Promise<string[]> {
    const {repository, path} = this
    // git trips over a worktree that another process is adding. The slow part, writing the files, needs no lock.
    await withCheckoutLock(repository.top, async () => {
      await rm(this.gitDir, {recursive: true, force: true})
      await repository.git(['worktree', 'add', '--detach', '--no-checkout', path, commit])
    })
    // git-crypt looks for its key in each worktree's own git folder.
    const keys = join(repository.gitDir, 'git-crypt')
    if (existsSync(keys)) symlinkSync(keys, this.gitFile('git-crypt'))
    const index = new PrivateIndex(path, scratch, repository.exactView.of(path))
    await index.git(['read-tree', '--reset', '-u', '--no-recurse-submodules', trees.exact])
    await this.saveIndexes(index, trees.exact === trees.stored ? undefined : commit, scratch)
    const given = setPermissions(path, permissions, {keepExecutable: true})
    if (Object.keys(given).length > 0) writeFileSync(this.gitFile(GIVEN_PERMISSIONS), JSON.stringify(given))
    mkdirSync(workspace, {recursive: true})
    const {paths, notes} = shell
      ? await provisionWorktree({checkout: repository.top, worktree: path, workspace, shell})
      : {paths: [], notes: []}
    const provided = Object.fromEntries(paths.map((entry) => [entry, this.stampOf(entry)]))
    replaceFile(this.gitFile(PROVIDED), JSON.stringify(provided))
    return notes
  }

  /** `onlyToLook` adds nothing to the repository, and its tree is good only for comparing. */
  async snapshot(scratch: string, {onlyToLook = false} = {}): Promise<Snapshot> {
    const {exactView, settings} = this.repository
    const didConvert = exactView.converts
    const index = await this.ownIndex(scratch, onlyToLook ? {borrowedObjects: exactView.objectFolders} : {})
    const [{tracked, untracked, modified}, forceAdded] = await Promise.all([
      listFiles(index, settings),
      this.forceAdded(),
    ])
    const provided = Object.keys(this.provided())
    const isWork = (file: string): boolean => !provided.some((entry) => covers(entry, file))
    const added = [...untracked, ...forceAdded].filter(isWork)
    exactView.noticeConversions(added)
    // The first .gitattributes can come with a secret, which this index would write into the repository unfiltered.
    if (exactView.converts !== didConvert) return this.snapshot(scratch, {onlyToLook})
    await index.record([...modified.filter(isWork), ...added])
    return {tree: await index.writeTree(), index, files: [...tracked, ...added]}
  }

  /** What the agent has set of files' and folders' modes that a tree cannot say. */
  chosenPermissions(files: string[]): Permissions {
    return chosenPermissions(this.path, files, this.plainMode, this.readJson<GivenPermissions>(GIVEN_PERMISSIONS))
  }

  /** After a transaction has given it the files of `tree`: makes them uncommitted changes on top of `head`. */
  async adopt(tree: string, head: string, scratch: string): Promise<void> {
    const index = await this.ownIndex(scratch)
    await Promise.all([index.reset(tree), this.detachAt(head)])
    await this.saveIndexes(index, head, scratch)
  }

  /** Detached, or this would move whatever branch the agent has switched to. */
  async detachAt(commit: string): Promise<void> {
    await git(this.path, ['update-ref', '--no-deref', 'HEAD', commit])
  }

  /** A git that was killed leaves its locks. The caller knows that nothing is at work here. */
  removeStaleLocks(): void {
    for (const name of ['index.lock', 'HEAD.lock']) rmSync(this.gitFile(name), {force: true})
  }

  /** Whether it is just as it was made from `commit`, with not even an ignored file more. One git call tells. */
  async isAsNew(commit: string): Promise<boolean> {
    const isPlain = Object.keys(this.provided()).length === 0 && !existsSync(join(this.path, '.gitmodules'))
    if (!isPlain || !this.hasOwnIndexOnly || this.head !== commit) return false
    const env = {...this.repository.exactView.of(this.path).env, GIT_INDEX_FILE: this.gitFile(OWN_INDEX)}
    const listing = ['ls-files', '-z', '-t', '--cached', '--modified', '--others', '--directory']
    const rows = await gitNames(this.path, listing, {env, config: [...this.modeSettings, 'core.ignoreCase=false']})
    const isUnchanged = rows.every((row) => row.startsWith('H ') || row.startsWith('S '))
    return isUnchanged && Object.keys(this.chosenPermissions(rows.map((row) => row.slice(2)))).length === 0
  }

  /** What `git worktree move` does, and the git folder takes the new name too. */
  async rename(path: string): Promise<Worktree> {
    const moved = new Worktree(this.repository, path)
    await withCheckoutLock(this.repository.top, () => {
      renameSync(this.gitFile(PROVIDED), this.gitFile(`${PROVIDED}.moving`))
      rmSync(moved.gitDir, {recursive: true, force: true})
      renameSync(this.gitDir, moved.gitDir)
      renameSync(this.path, path)
      // Removed first, because some file systems flush a file that is overwritten.
      for (const [file, content] of [
        [join(path, '.git'), `gitdir: ${moved.gitDir}`],
        [moved.gitFile('gitdir'), join(path, '.git')],
      ] as const) {
        rmSync(file)
        writeFileSync(file, `${content}\n`)
      }
      renameSync(moved.gitFile(`${PROVIDED}.moving`), moved.gitFile(PROVIDED))
    })
    return moved
  }

  /** Undefined while HEAD is `base` or after it. Otherwise the last commit that the two share, or '' for none. */
  async strayedFrom(base: string): Promise<string | undefined> {
    if (this.head === base) return undefined
    const shared = (await tryGit(this.path, ['merge-base', base, 'HEAD'])) ?? ''
    return shared === base ? undefined : shared
  }

  /** The dependency folders that were put in, and those of the other provided files that are still as they were. */
  untouchedProvisions(): string[] {
    return Object.entries(this.provided()).flatMap(([entry, stamp]) => (stamp === this.stampOf(entry) ? entry : []))
  }

  async remove(): Promise<void> {
    // First, or a removal that is cut off would look like an agent that has deleted files.
    rmSync(this.gitFile(PROVIDED), {force: true})
    await removeTree(this.path)
    // Not `git worktree prune`, which would also forget the user's worktrees on a disk that is not mounted.
    await withCheckoutLock(this.repository.top, () => rmSync(this.gitDir, {recursive: true, force: true}))
  }

  private async ownIndex(scratch: string, options: IndexOptions = {}): Promise<PrivateIndex> {
    const view = {...this.repository.exactView.of(this.path, this.modeSettings), ...options}
    const isFormat1 = !existsSync(this.gitFile(OWN_INDEX))
    const index = new PrivateIndex(this.path, scratch, {
      ...view,
      source: this.gitFile(isFormat1 ? FORMAT_1_INDEX : OWN_INDEX),
    })
    if (!isFormat1 || !this.repository.exactView.converts) return index
    // Its entries may be converted, whatever their times say. Without times, each file is read.
    const withoutTimes = new PrivateIndex(this.path, scratch, view)
    const [tree, rows] = await Promise.all([index.writeTree(), index.names(['ls-files', '-z', '-t'])])
    await withoutTimes.reset(tree)
    await withoutTimes.update(
      ['--skip-worktree'],
      rows.flatMap((row) => (row.startsWith('S ') ? row.slice(2) : [])),
    )
    return withoutTimes
  }

  /** The agent's git gets the same index, or with `head` that commit's, with the file times that still hold. */
  private async saveIndexes(own: PrivateIndex, head: string | undefined, scratch: string): Promise<void> {
    const agents = head ? new PrivateIndex(this.path, scratch, {source: own.file}) : own
    if (head) await agents.reset(head)
    own.saveAs(this.gitFile(OWN_INDEX))
    agents.saveAs(this.gitFile('index'))
  }

  /** Ignored files that the agent told git to track all the same. */
  private async forceAdded(): Promise<string[]> {
    if (this.hasOwnIndexOnly) return []
    const listing = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard', '--', '.', ...WITHOUT_OWN_FILES]
    return (await gitNames(this.path, listing)).filter((file) => linkStat(onDisk(this.path, file)))
  }

  /** Whether the agent's index is still a copy of oma's. */
  private get hasOwnIndexOnly(): boolean {
    const [real, own] = ['index', OWN_INDEX].map((name) => statIfPresent(this.gitFile(name)))
    return Math.abs((real?.mtimeMs ?? 0) - (own?.mtimeMs ?? 0)) < 1
  }

  /** The mode that a new file got when the worktree was made. */
  private get plainMode(): number {
    return (statIfPresent(join(this.path, '.git'))?.mode ?? 0o644) & 0o777
  }

  /** The user may have git overlook the executable bit. It counts here, on any disk that does not set it on every file. */
  private get modeSettings(): string[] {
    return this.plainMode & 0o100 ? [] : ['core.fileMode=true']
  }

  private get head(): string {
    return readFileSync(this.gitFile('HEAD'), 'utf8').trim()
  }

  private get gitDir(): string {
    // git names it after the worktree. The `.git` file says so too, but the agent can rewrite that.
    return join(this.repository.commonDir, 'worktrees', basename(this.path))
  }

  private gitFile(name: string): string {
    return join(this.gitDir, name)
  }

  private provided(): Record<string, string> {
    return this.readJson(PROVIDED)
  }

  /** Empty for a file that is missing, or that a kill left half written in format 1. */
  private readJson<T extends object>(name: string): T {
    try {
      return JSON.parse(readFileSync(this.gitFile(name), 'utf8'))
    } catch (error) {
      if (error instanceof SyntaxError || systemCode(error) === 'ENOENT') return {} as T
      throw error
    }
  }

  /** Dependency folders are expected to change, so only files get a stamp. */
  private stampOf(entry: string): string {
    const file = entry.endsWith('/') ? undefined : linkStat(join(this.path, entry))
    return file ? `${file.size} ${file.mtimeMs}` : ''
  }
}
