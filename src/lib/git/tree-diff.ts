import {type GitOptions, gitNames} from './git.js'

export const MODES = {file: '100644', executable: '100755', link: '120000', submodule: '160000'} as const

/** What a tree has at a path. */
export interface TreeEntry {
  mode: string
  oid: string
}

/** Null stands for a side that has nothing at the path. */
export interface TreeChange {
  path: string
  before: TreeEntry | null
  after: TreeEntry | null
}

export async function diffTrees(cwd: string, from: string, to: string, options?: GitOptions): Promise<TreeChange[]> {
  if (from === to) return []
  const fields = await gitNames(cwd, ['diff-tree', '-r', '-z', '--raw', '--ignore-submodules=none', from, to], options)
  const entry = (mode = '', oid = ''): TreeEntry | null => (Number(mode) === 0 ? null : {mode, oid})
  return Array.from({length: fields.length / 2}, (_, index) => {
    const [oldMode, newMode, oldOid, newOid] = (fields[2 * index] as string).slice(1).split(' ')
    return {path: fields[2 * index + 1] as string, before: entry(oldMode, oldOid), after: entry(newMode, newOid)}
  })
}

/** False for a submodule, which is an entry without content. */
export function isBlob(entry: TreeEntry | null): entry is TreeEntry {
  return entry !== null && entry.mode !== MODES.submodule
}
