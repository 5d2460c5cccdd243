import {createHash} from 'node:crypto'
import fs from 'node:fs'
import {dirname, join} from 'node:path'
import {createShell} from '../../src/lib/process/shell.js'
import {provisionWorktree} from '../../src/lib/worktrees/provision/provision.js'
import {box} from '../support/sandbox.js'

let worktrees = 0

/** Adds a worktree of the sandbox's project and provisions it, with only the sandbox's programs on PATH. */
export async function provision({name = `worktree-${++worktrees}`, workspace = '.'} = {}) {
  const worktree = join(box.base, 'trees', name)
  box.git('worktree', 'add', '-q', '--detach', worktree)
  const supervised = createShell({
    marker: `${box.base}/${name}.`,
    signal: new AbortController().signal,
    idleTimeoutMs: 0,
  })
  const commands = []
  const shell = (command, cwd, env) => {
    commands.push(command)
    return supervised(command, cwd, {...env, ...box.env})
  }
  const result = await provisionWorktree({checkout: box.root, worktree, workspace: join(worktree, workspace), shell})
  const path = (file) => join(worktree, file)
  return {
    ...result,
    worktree,
    commands,
    path,
    read: (file) => fs.readFileSync(path(file), 'utf8'),
    has: (file) => fs.existsSync(path(file)),
    status: () => box.git('-C', worktree, 'status', '--porcelain'),
  }
}

export function link(file, target) {
  fs.mkdirSync(dirname(box.path(file)), {recursive: true})
  fs.symlinkSync(target, box.path(file))
}

/** The mode and the content of everything in a folder. */
export function fingerprint(folder, skipped = [], found = {}) {
  for (const entry of fs.readdirSync(folder, {withFileTypes: true})) {
    const path = join(folder, entry.name)
    if (skipped.includes(entry.name)) continue
    if (entry.isDirectory()) fingerprint(path, skipped, found)
    else if (entry.isSymbolicLink()) found[path] = fs.readlinkSync(path)
    else found[path] = `${fs.statSync(path).mode} ${createHash('sha1').update(fs.readFileSync(path)).digest('hex')}`
  }
  return found
}
