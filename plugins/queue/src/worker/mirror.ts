import {existsSync} from 'node:fs'
import {appendFile, mkdir, realpath} from 'node:fs/promises'
import {join} from 'node:path'
import {messageOf, QueueError} from '../errors.js'
import {receiveBundle} from '../git/bundles.js'
import {git, knownTrees, objectFormatOf} from '../git/git.js'
import type {Grant} from '../protocol.js'
import type {Link} from '../redis/link.js'
import {Turns} from '../waiting.js'

const HELD = 'refs/oma/held'
const BRANCHES = ['refs/heads/oma/', 'refs/heads/oma-*']
const MAX_HELD = 20
const KEEP_UNDELIVERED_MS = 7 * 24 * 60 * 60 * 1000
const REFETCH_AFTER_MS = 60_000

const turns = new Turns()
const seededAt = new Map<string, number>()

/** A worker's repository for one submitter's checkout. It holds the latest snapshots, so that only changes travel. */
export class Mirror {
  readonly path: string

  private constructor(path: string) {
    this.path = path
  }

  static async at(folder: string): Promise<Mirror> {
    await mkdir(folder, {recursive: true, mode: 0o700})
    return new Mirror(await realpath(folder))
  }

  /** Gets the job's commits. One job at a time, so that those that start together do not each ask for the base. */
  stock(link: Link, {job, seed}: Grant): Promise<void> {
    const {path} = this
    return turns.take(path, async () => {
      link.broken.throwIfAborted()
      if (!existsSync(join(path, '.git/refs/oma'))) await this.create(objectFormatOf(job.commits[0] as string))
      if (seed) await this.fetch(seed.url, link.broken)
      const seeded = await knownTrees(path, seed?.ancestors ?? [])
      const held = await this.held()
      // The tasks of a plan mostly share their base.
      const hasCommits = job.commits.every((commit) => held.some(({ref}) => ref.endsWith(`-${commit}`)))
      link.send({type: 'have', trees: [...seeded.slice(0, 5), ...held.map(({tree}) => tree)], hasCommits})
      if (!hasCommits) {
        await receiveBundle(link, path)
        for (const commit of job.commits) await this.cutMissingHistory(commit)
      }
      await this.hold(job.commits)
    })
  }

  /** The result as one commit on the base, since the submitter may lack the parents of what the agent committed. */
  async flatten(result: string, commits: string[]): Promise<string> {
    if (commits.includes(result)) return result
    const args = ['commit-tree', '--no-gpg-sign', '-p', commits[0] as string, '-m', 'Work from a worker']
    return (await git(this.path, [...args, `${result}^{tree}`]))[0] as string
  }

  /** The submitter has the result, so its branch goes, and with it old ones that never reached anybody. */
  release(result: string): Promise<void> {
    return turns.take(this.path, async () => {
      const format = '--format=%(refname) %(objectname) %(committerdate:unix)'
      const deletions = (await git(this.path, ['for-each-ref', format, ...BRANCHES])).flatMap((line) => {
        const [ref, commit, seconds] = line.split(' ')
        return commit === result || Number(seconds) * 1000 < Date.now() - KEEP_UNDELIVERED_MS ? [`delete ${ref}`] : []
      })
      await this.hold([result], deletions)
    })
  }

  /** Each bundle leaves a pack. Only for when no agent is at work here. */
  async compact(): Promise<void> {
    await turns.take(this.path, () =>
      git(this.path, ['-c', 'gc.auto=6700', '-c', 'gc.autoDetach=false', 'gc', '--auto']),
    )
  }

  private async create(objectFormat: string): Promise<void> {
    await git(this.path, ['init', '--quiet', `--object-format=${objectFormat}`])
    await git(this.path, ['config', 'gc.auto', '0'])
    await mkdir(join(this.path, '.git', HELD), {recursive: true})
  }

  private async fetch(url: string, signal: AbortSignal): Promise<void> {
    const key = `${this.path}\0${url}`
    if (Date.now() - (seededAt.get(key) ?? 0) < REFETCH_AFTER_MS) return
    const args = ['fetch', '--quiet', '--prune', '--no-tags', '--update-shallow', '--', url]
    try {
      await git(this.path, [...args, '+refs/heads/*:refs/remotes/seed/*'], {signal})
    } catch (error) {
      signal.throwIfAborted()
      // What an earlier fetch brought will do.
      if (!seededAt.has(key))
        throw new QueueError(
          `The worker cannot fetch the seed: ${messageOf(error)}`,
          "Check OMA_QUEUE_SEED, and that the worker's user can fetch it without a prompt.",
        )
    }
    seededAt.set(key, Date.now())
  }

  /** Makes the commit the start of history, as in a shallow clone, unless its ancestors are here. */
  private async cutMissingHistory(commit: string): Promise<void> {
    await git(this.path, ['rev-list', '--quiet', commit, '--not', '--glob=refs/*']).catch(() =>
      appendFile(join(this.path, '.git/shallow'), `${commit}\n`),
    )
  }

  /** The newest first. */
  private async held(): Promise<{ref: string; tree: string}[]> {
    const lines = await git(this.path, ['for-each-ref', '--sort=-refname', '--format=%(refname) %(tree)', HELD])
    return lines.map((line) => line.split(' ') as [string, string]).map(([ref, tree]) => ({ref, tree}))
  }

  private async hold(commits: string[], otherChanges: string[] = []): Promise<void> {
    const surplus = (await this.held())
      .filter(
        ({tree}, position, all) =>
          all.findIndex((other) => other.tree === tree) < position || position >= MAX_HELD - commits.length,
      )
      .map(({ref}) => `delete ${ref}`)
    const added = commits.map((commit) => `update ${HELD}/${Date.now()}-${commit} ${commit}`)
    await git(this.path, ['update-ref', '--stdin'], {input: [...added, ...surplus, ...otherChanges]})
  }
}
