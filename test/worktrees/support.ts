import {createHash} from 'node:crypto'
import fs from 'node:fs'
import {dirname, join} from 'node:path'
import {box} from '../support/sandbox.js'

/** Runs a task with the scripted vendor, and gives a look at the worktree that it leaves warm. */
export async function provision({js = '', workspace = '.', env = {}} = {}) {
  const source = `js ${js}; return sh('git rev-parse --show-toplevel').trim()`
  const run = await box.json(['agent:spawn', 'qa', source, 's', '-w', workspace], {env})
  if (run.status !== 'completed') throw new Error(JSON.stringify(run))
  const worktree = run.answer
  const path = (file) => join(worktree, file)
  return {
    ...run,
    worktree,
    path,
    read: (file) => fs.readFileSync(path(file), 'utf8'),
    has: (file) => fs.existsSync(path(file)),
    status: (...flags) => box.git('-C', worktree, 'status', '--porcelain', ...flags),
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
