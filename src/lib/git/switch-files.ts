import {existsSync, readdirSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {messageOf} from '../base/errors.js'
import {linkStat} from '../base/files.js'
import type {Repository, Snapshot} from './repository.js'

/**
 * Brings a folder from its snapshot to another tree: all of the files, or none. Returns why it could not. git runs in
 * a group of its own, so even a kill of oma does not stop it halfway.
 */
export async function switchFiles(
  repository: Repository,
  {tree, index}: Snapshot,
  target: string,
): Promise<string | undefined> {
  if (tree === target) return undefined
  const added = await repository.changedPaths(tree, target, 'A')
  const removed = new Set(added.length > 0 ? await repository.changedPaths(tree, target, 'D') : [])
  // git would overwrite an ignored file, or a folder of them, without a word.
  const inTheWay = [...new Set(added.flatMap((path) => filesInTheWay(index.folder, path)))].filter(
    (path) => !removed.has(path),
  )
  if (inTheWay.length > 0) return `${inTheWay.join(', ')} would be overwritten, and git has no copy.`

  const update = ['read-tree', '-m', '-u', '--no-recurse-submodules']
  try {
    await index.git(['update-index', '-q', '--refresh', '--ignore-submodules'])
    await index.git([...update, '--dry-run', tree, target])
  } catch (error) {
    return messageOf(error)
  }
  try {
    await index.git([...update, tree, target])
    if (repository.isSparse) await writeOutsideSparsePatterns(repository, {tree, index}, target)
    return undefined
  } catch (error) {
    // A closed folder or a full disk stopped git partway.
    for (const path of added) if (isFile(join(index.folder, path))) rmSync(join(index.folder, path))
    const earlier = await repository.changedPaths(tree, target, 'DMT')
    await index.git(['read-tree', tree])
    await index.git(['checkout-index', '--force', '-z', '--stdin'], earlier.join('\0')).catch(() => {})
    return messageOf(error)
  }
}

/** Files at the path, in a folder at the path, or where one of its folders must be. */
function filesInTheWay(top: string, path: string): string[] {
  const steps = path.split('/').map((_, index, all) => all.slice(0, index + 1).join('/'))
  const blocker = steps.find((step) => isFile(join(top, step)))
  if (blocker) return [blocker]
  if (!existsSync(join(top, path))) return []
  return readdirSync(join(top, path), {recursive: true, encoding: 'utf8'})
    .map((name) => `${path}/${name}`)
    .filter((file) => isFile(join(top, file)))
}

/** In a sparse checkout, git updates such files in the index alone, and this index is thrown away. */
async function writeOutsideSparsePatterns(
  repository: Repository,
  {tree, index}: Snapshot,
  target: string,
): Promise<void> {
  const missing = (await repository.changedPaths(tree, target, 'AMT')).filter(
    (path) => !isFile(join(index.folder, path)),
  )
  if (missing.length > 0)
    await index.git(['checkout-index', '--ignore-skip-worktree-bits', '-z', '--stdin'], missing.join('\0'))
}

/** A link counts as a file. */
function isFile(path: string): boolean {
  return linkStat(path)?.isDirectory() === false
}
