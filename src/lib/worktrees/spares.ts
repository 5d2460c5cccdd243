import {dirname, join} from 'node:path'
import {newMarker} from '../process/tree.js'
import {THROWAWAY_PREFIX} from './location.js'
import type {Worktree} from './worktree.js'

/** What a worktree was made for. The workspace decides which dependencies it needs. */
interface Purpose {
  workspace: string
  commit: string
  /** The exact tree of its files. */
  tree: string
}

/**
 * A task that changed nothing leaves a worktree as good as new. Renaming it for the next task costs far less than
 * writing all the files again.
 */
export class Spares {
  private readonly spares: (Purpose & {worktree: Worktree})[] = []

  /** Under a name that `cleanup` knows to be nobody's work, should this process be killed. */
  async keep(worktree: Worktree, purpose: Purpose): Promise<void> {
    const path = join(dirname(worktree.path), THROWAWAY_PREFIX + newMarker())
    this.spares.push({...purpose, worktree: await worktree.rename(path)})
  }

  /** Whether a fitting spare is now at `path`. One from an older checkout is removed. */
  async use({workspace, commit, tree}: Purpose, path: string): Promise<boolean> {
    const index = this.spares.findIndex((spare) => spare.workspace === workspace)
    const [spare] = index < 0 ? [] : this.spares.splice(index, 1)
    if (spare?.commit === commit && spare.tree === tree) return Boolean(await spare.worktree.rename(path))
    await spare?.worktree.remove()
    return false
  }

  async removeAll(): Promise<void> {
    await Promise.allSettled(this.spares.splice(0).map(({worktree}) => worktree.remove()))
  }
}
