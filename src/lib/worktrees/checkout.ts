import {readFileSync} from 'node:fs'
import {join} from 'node:path'
import {setImmediate as nextTurn} from 'node:timers/promises'
import {memoize} from '../base/memoize.js'
import type {Trees} from '../git/convert.js'
import {exactTreeOfCheckout} from '../git/exact-checkout.js'
import {withCheckoutLock} from '../git/locks.js'
import {PrivateIndex} from '../git/private-index.js'
import {Repository, UNCOMMITTED_MESSAGE} from '../git/repository.js'
import {stampOf} from '../git/stamp.js'
import {recoverCheckout} from '../transaction/checkout-journal.js'
import type {Permissions} from '../transaction/intent.js'
import {restrictedFiles} from './permissions.js'
import {Spares} from './spares.js'

/** The checkouts that one plan or command works with, by their top folders, so that its runs share what they read. */
export type Checkouts = Map<string, Promise<Checkout>>

/** The checkout's files at one moment, and a commit that has them. */
export interface StartingPoint extends Trees {
  commit: string
}

/** The user's checkout, as far as runs read it. Only a transaction writes to it. */
export class Checkout {
  readonly repository: Repository
  readonly spares = new Spares()
  private files: string[] = []
  private restricted: Permissions | undefined
  private nextStart: Promise<StartingPoint> | undefined
  private lastStart: {version?: string; stored: string; commit: string} | undefined

  private constructor(repository: Repository) {
    this.repository = repository
  }

  static open(top: string, known: Checkouts = new Map()): Promise<Checkout> {
    const checkout = known.get(top) ?? Repository.open(top).then((repository) => new Checkout(repository))
    known.set(top, checkout)
    return checkout
  }

  locked<T>(work: () => Promise<T>): Promise<T> {
    const {top} = this.repository
    return withCheckoutLock(top, async () => {
      await recoverCheckout(top)
      return work()
    })
  }

  /** The files as they are now. The caller holds the lock. `distrusted` are read whatever their times say. */
  async snapshot(scratch: string, distrusted: string[] = []): Promise<Trees> {
    const {repository} = this
    const listing = await this.list(scratch)
    const trees = await this.withExactTree(await repository.storedTree(listing), scratch)
    const known = distrusted.length > 0 ? new Set(this.files) : undefined
    const toRead = distrusted.filter((file) => known?.has(file))
    if (toRead.length === 0) return trees
    const index = new PrivateIndex(repository.top, scratch, repository.exactView.of(repository.top))
    await index.reset(trees.exact)
    await index.hash(toRead)
    const exact = await index.writeTree()
    return {exact, stored: repository.exactView.converts ? trees.stored : exact}
  }

  /** Tasks that ask while one waits for the lock share its answer, which is taken after all of them have asked. */
  startingPoint(scratch: string): Promise<StartingPoint> {
    this.nextStart ??= this.locked(async () => {
      await nextTurn()
      this.nextStart = undefined
      const {repository} = this
      const gitFiles = stampOf([join(repository.gitDir, 'index'), ...this.filesBehindHead()])
      const listing = await this.list(scratch)
      const dirty = stampOf([...listing.modified, ...listing.untracked].map((file) => join(repository.top, file)))
      // The tasks of a plan mostly meet the same checkout, and hashing its uncommitted files again would be a waste.
      const version = gitFiles !== undefined && dirty !== undefined ? gitFiles + dirty : undefined
      if (version === undefined || version !== this.lastStart?.version) {
        const [stored, head] = await Promise.all([repository.storedTree(listing), repository.headOf()])
        this.lastStart = {version, stored, commit: await this.commitOf([stored, ...head].join(' '))}
      }
      return {...(await this.withExactTree(this.lastStart.stored, scratch)), commit: this.lastStart.commit}
    }).catch((error: unknown) => {
      this.nextStart = undefined
      throw error
    })
    return this.nextStart
  }

  /** The private and read-only files among those of the last snapshot. */
  restrictedFiles(): Permissions {
    if (this.files.length === 0) return {}
    this.restricted ??= restrictedFiles(this.repository.top, this.files)
    return this.restricted
  }

  private async list(scratch: string): ReturnType<Repository['list']> {
    const listing = await this.repository.list(scratch)
    this.files = [...listing.tracked, ...listing.untracked]
    this.repository.exactView.noticeConversions(this.files)
    return listing
  }

  private async withExactTree(stored: string, scratch: string): Promise<Trees> {
    const {repository} = this
    return {
      stored,
      exact: repository.exactView.converts ? await exactTreeOfCheckout(repository, stored, scratch) : stored,
    }
  }

  /** One of them is replaced whenever HEAD comes to mean another commit. */
  private filesBehindHead(): string[] {
    const {gitDir, commonDir} = this.repository
    const head = join(gitDir, 'HEAD')
    const branch = /^ref: (.+)/.exec(readFileSync(head, 'utf8'))?.[1] ?? 'HEAD'
    const tables = [gitDir, commonDir].map((folder) => join(folder, 'reftable', 'tables.list'))
    return [head, join(commonDir, branch), ...tables]
  }

  /** One commit for one state, so that worktrees made from it are alike. */
  private readonly commitOf = memoize(async (state: string): Promise<string> => {
    const [tree = '', head, headTree] = state.split(' ')
    return head && headTree === tree ? head : this.repository.commit(tree, head, UNCOMMITTED_MESSAGE)
  })
}
