import {rmSync} from 'node:fs'
import {join} from 'node:path'
import {namesIn} from '../base/files.js'
import {exactCopiesOf} from './exact-view.js'
import {PrivateIndex} from './private-index.js'
import type {Repository} from './repository.js'
import {diffTrees} from './tree-diff.js'

/** The saved index is named after the stored tree that it goes with. */
const CACHE_PREFIX = 'index-'

/**
 * The exact tree of a checkout that converts files. `stored` says which files there are, and the index of the last
 * call says which of them need no hashing. The caller holds the checkout lock.
 */
export async function exactTreeOfCheckout(repository: Repository, stored: string, scratch: string): Promise<string> {
  const {top, exactView} = repository
  const folder = exactCopiesOf(top)
  const cached = namesIn(folder).filter((name) => name.startsWith(CACHE_PREFIX))

  const build = async (cache?: string): Promise<string> => {
    const index = new PrivateIndex(top, scratch, {...exactView.of(top), source: cache && join(folder, cache)})
    if (cache) await index.apply(await diffTrees(top, cache.slice(CACHE_PREFIX.length), stored))
    else await index.reset(stored)
    // A file that is not on disk, as outside a sparse checkout, keeps its stored form.
    const changed = ['diff-files', '-z', '--name-only', '--diff-filter=MT', '--ignore-submodules']
    await index.hash(await index.names(changed))
    const tree = await index.writeTree()
    index.saveAs(join(folder, CACHE_PREFIX + stored))
    for (const name of cached) if (name !== CACHE_PREFIX + stored) rmSync(join(folder, name), {force: true})
    return tree
  }

  const usable = cached.find((name) => !name.endsWith('.new'))
  // `git gc` can have pruned what the saved index refers to.
  return usable ? build(usable).catch(() => build()) : build()
}
