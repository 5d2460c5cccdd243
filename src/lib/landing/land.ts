import {OmaError} from '../base/errors.js'
import {shellWord} from '../base/text.js'
import {switchFiles} from '../git/switch-files.js'
import {type Change, type Work, withChanges} from '../worktrees/work.js'

/** Each is a full run of the checks, so a checkout that never rests must end it. */
const MAX_ROUNDS = 5

export interface Checks {
  /** The tree on which they last passed. */
  passedTree(): string | null
  /** Runs them in the worktree. */
  pass(): Promise<boolean>
}

export interface MergeOptions {
  /** The run's id, for hints. */
  run: string
  checks?: Checks
  /** Unmerged changes that this work builds on. They come along. */
  earlier?: Change[]
  /** Writes conflict markers into the checkout instead of refusing. */
  withMarkers?: boolean
  signal: AbortSignal
}

/** `merged` is the work as it went in, on top of the base that it then had. */
export type Delivery = {merged: Change; conflicts: string[]} | {merged: null}

/**
 * Brings the work into the checkout as uncommitted changes: all of it, or nothing. What goes in is exactly a tree that
 * passed the checks; if the checkout moved, the worktree follows it and is checked again. A conflict throws.
 */
export async function mergeBack(work: Work, options: MergeOptions): Promise<Delivery> {
  const {repository} = work
  const {checks, earlier = [], withMarkers, signal} = options
  const run = shellWord(options.run)
  const conflict = (
    message: string,
    hint = `Have the agent resolve it with "oma run:resume ${run}", or do it yourself after "oma run:merge ${run} --markers".`,
  ): OmaError => new OmaError('conflict', message, hint)

  const mergeOnce = async (): Promise<Delivery | 'rebased'> => {
    const own = await work.snapshot()
    const stranded = await work.worktree.strandedWork(own, work.state.base)
    if (stranded.length > 0)
      throw conflict(
        `The changes in ${stranded.join(', ')} belong to another repository, and cannot be merged.`,
        `They are in ${work.state.path}.`,
      )
    if (!withMarkers && work.unresolved().length > 0)
      throw conflict(`There are still conflict markers in ${work.unresolved().join(', ')}.`)
    const change = {before: await work.baseTree(), after: own.tree}
    if (change.before === change.after && earlier.length === 0) return {merged: change, conflicts: []}

    const step = await repository.locked('checkout', async () => {
      const now = await repository.snapshot(work.scratch)
      const start = await withChanges(repository, now.tree, earlier)
      if (start.conflicts.length > 0)
        throw conflict(
          `The tasks that it needs conflict with the checkout in ${start.conflicts.join(', ')}.`,
          'Merge them first.',
        )
      const {tree, conflicts} = await repository.merge(change.before, start.tree, own.tree)
      if (conflicts.length > 0 && !withMarkers)
        throw conflict(`Its changes conflict with the checkout in ${conflicts.join(', ')}.`)
      if (checks && tree !== checks.passedTree() && conflicts.length === 0) return {start: start.tree, tree}
      signal.throwIfAborted()
      const obstacle = await switchFiles(repository, now, tree)
      if (obstacle)
        throw conflict(`The checkout cannot take its changes: ${obstacle}`, `Clear that up, then: oma run:merge ${run}`)
      return {merged: change, conflicts}
    })
    if (step.merged) return step
    await work.rebase(own, step.start, step.tree)
    return 'rebased'
  }

  // The queue is held through the checks, or each merge would send all the others back to be checked again.
  return repository.locked(
    'merge',
    async () => {
      for (let round = 0; round < MAX_ROUNDS; round++) {
        const delivery = await mergeOnce()
        if (delivery !== 'rebased') return delivery
        if (!(await checks?.pass())) return {merged: null}
      }
      throw conflict(
        `The checkout changed again each of the ${MAX_ROUNDS} times that the merged result was checked.`,
        `When it is at rest: oma run:merge ${run}`,
      )
    },
    signal,
  )
}
