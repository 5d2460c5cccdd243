import {mkdirSync, mkdtempSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {gitDirOf} from './folders.js'
import {joinNames} from './names.js'
import {PrivateIndex, type View} from './private-index.js'
import type {Repository} from './repository.js'
import {diffTrees, isBlob} from './tree-diff.js'

/** The same files as two trees: as they are on disk, and as git stores them. See `ExactView`. */
export interface Trees {
  exact: string
  stored: string
}

type Form = keyof Trees

/** Gives an exact tree its stored form. Only the files that differ from `known` go through git's filters. */
export function withStored(repository: Repository, exact: string, known: Trees, scratch: string): Promise<Trees> {
  return convert(repository, {from: 'exact', to: 'stored', tree: exact}, known, scratch).then((stored) => ({
    exact,
    stored,
  }))
}

/** Gives a stored tree the form in which git would check it out. Files that are as in `known` keep their bytes. */
export function withExact(repository: Repository, stored: string, known: Trees, scratch: string): Promise<Trees> {
  return convert(repository, {from: 'stored', to: 'exact', tree: stored}, known, scratch).then((exact) => ({
    exact,
    stored,
  }))
}

/** Writes the changed files to a folder as git does in the one form, and reads them back as it does in the other. */
async function convert(
  repository: Repository,
  {from, to, tree}: {from: Form; to: Form; tree: string},
  known: Trees,
  scratch: string,
): Promise<string> {
  const {top, exactView} = repository
  if (!exactView.converts) return tree
  if (tree === known[from]) return known[to]
  mkdirSync(scratch, {recursive: true, mode: 0o700})
  const folder = mkdtempSync(join(scratch, 'files-'))
  const views: Record<Form, View> = {
    exact: exactView.of(folder),
    stored: {env: {GIT_DIR: gitDirOf(top), GIT_WORK_TREE: folder}},
  }
  const config = ['core.sparseCheckout=false', 'core.fileMode=true', 'core.symlinks=true']
  const [source, target] = [from, to].map((form) => new PrivateIndex(folder, scratch, {...views[form], config})) as [
    PrivateIndex,
    PrivateIndex,
  ]
  try {
    const [changes] = await Promise.all([
      diffTrees(folder, known[from], tree, views.exact),
      source.reset(tree),
      target.reset(known[to]),
    ])
    const files = changes.filter(({after}) => isBlob(after)).map(({path}) => path)
    await Promise.all([
      source.git(['checkout-index', '--force', '-z', '--stdin'], joinNames(files)),
      target.apply(changes.filter(({after}) => !isBlob(after))),
    ])
    await target.hash(files)
    return await target.writeTree()
  } finally {
    rmSync(folder, {recursive: true, force: true})
  }
}
