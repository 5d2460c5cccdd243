import {PrivateIndex} from './private-index.js'

export interface Changes {
  files: number
  added: number
  removed: number
}

/** Notes how `folder` looks now, and returns a function that counts what has changed since. Null when git cannot tell. */
export async function watchChanges(folder: string, scratch: string): Promise<(() => Promise<Changes | null>) | null> {
  const index = await PrivateIndex.of(folder, scratch).catch(() => null)
  return index && (() => countChanges(index).catch(() => null))
}

async function countChanges(index: PrivateIndex): Promise<Changes> {
  const dirty = await index.dirty()
  if (!dirty) return {files: 0, added: 0, removed: 0}
  const before = await index.git(['write-tree'])
  await index.record(dirty)
  return sumNumstat(await index.git(['diff-index', '--cached', '--numstat', '--find-renames', before]))
}

function sumNumstat(numstat: string): Changes {
  const changes = {files: 0, added: 0, removed: 0}
  for (const [, added, removed] of numstat.matchAll(/^(\S+)\t(\S+)\t/gm)) {
    changes.files += 1
    // A binary file has "-" for both.
    changes.added += Number(added) || 0
    changes.removed += Number(removed) || 0
  }
  return changes
}
