import {readFileSync} from 'node:fs'
import {join, resolve} from 'node:path'
import {statIfPresent} from '../base/files.js'

/** Where git writes for a linked worktree or a submodule, whose `.git` is a file that points elsewhere. */
export function gitFoldersOutside(top: string): string[] {
  const pointer = /^gitdir: (.+)/.exec(textOf(join(top, '.git')))?.[1]
  const own = pointer && resolve(top, pointer)
  if (!own || !statIfPresent(join(own, 'HEAD'))) return []
  return [own, resolve(own, textOf(join(own, 'commondir')).trim())]
}

function textOf(path: string): string {
  return statIfPresent(path)?.isFile() ? readFileSync(path, 'utf8') : ''
}
