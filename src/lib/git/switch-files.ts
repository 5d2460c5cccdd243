import {lstatSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {messageOf} from '../base/errors.js'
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
  // git would overwrite an ignored file without a word.
  const inTheWay = added.filter((path) => isFile(join(index.folder, path)))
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

function isFile(path: string): boolean {
  try {
    return !lstatSync(path).isDirectory()
  } catch {
    return false
  }
}
