import {existsSync, mkdirSync, renameSync, rmSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import type {Repository} from '../git/repository.js'

// No commit has the user's uncommitted files, so `git gc` would take away what a running task started from. A ref that
// is no branch keeps that tree. It is written as a file where git allows, since every task has one.

export async function pinTree(repository: Repository, id: string, tree: string): Promise<void> {
  const {commonDir} = repository
  if (existsSync(join(commonDir, 'reftable'))) return void (await repository.git(['update-ref', refOf(id), tree]))
  const file = join(commonDir, refOf(id))
  mkdirSync(dirname(file), {recursive: true})
  writeFileSync(`${file}.lock`, `${tree}\n`)
  renameSync(`${file}.lock`, file)
}

export async function unpinTree(repository: Repository, id: string): Promise<void> {
  const file = join(repository.commonDir, refOf(id))
  if (existsSync(file)) return rmSync(file, {force: true})
  rmSync(`${file}.lock`, {force: true})
  await repository.git(['update-ref', '-d', refOf(id)]).catch(() => {})
}

function refOf(id: string): string {
  return `refs/oma/start/${id}`
}
