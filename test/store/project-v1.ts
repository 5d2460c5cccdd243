import {createHash} from 'node:crypto'
import fs from 'node:fs'
import {join} from 'node:path'
import {extract} from 'tar'
import {processTable} from '../../src/lib/process/table.js'
import {offer} from '../landing/support.js'
import {box, CHECKOUT} from '../support/sandbox.js'

/** Where format 1 has them. It is spelled out here, since these folders stay when oma chooses another place. */
function worktreesOf(repository) {
  const hash = createHash('sha256').update(join(box.base, repository)).digest('hex').slice(0, 8)
  return join(box.home, '.local/state/oma/worktrees', `${repository}-${hash}`)
}

function fillIn(file, values) {
  const stat = fs.statSync(file)
  if (!stat.isFile()) return
  const text = fs.readFileSync(file, 'utf8')
  const filled = text.replace(/\{\{([a-z ]+)\}\}/g, (placeholder, name) => values[name] ?? placeholder)
  if (filled === text) return
  fs.writeFileSync(file, filled)
  // The newest runs are found by the times of their files.
  fs.utimesSync(file, stat.atime, stat.mtime)
}

/**
 * Unpacks test/fixtures/project-v1 as the sandbox's project, with `filtered` beside it. Gives the `runs`, `diffs` and
 * `stats` that the release reported for each.
 */
export function unpackProjectV1() {
  const unpacked = join(box.base, 'unpacked')
  fs.mkdirSync(unpacked)
  const file = join(CHECKOUT, 'test/fixtures/project-v1/project.tar.gz')
  extract({file, cwd: unpacked, sync: true, preserveOwner: false})
  const values = {
    base: box.base,
    machine: processTable.scope(),
    'worktrees of project': worktreesOf('project'),
    'worktrees of filtered': worktreesOf('filtered'),
  }
  for (const name of fs.readdirSync(unpacked, {recursive: true})) fillIn(join(unpacked, name), values)
  for (const repository of ['project', 'filtered']) {
    fs.renameSync(join(unpacked, repository), join(box.base, repository))
    fs.mkdirSync(worktreesOf(repository), {recursive: true})
    fs.renameSync(join(unpacked, 'worktrees', repository), worktreesOf(repository))
  }
  // The clean filter of `filtered` calls it.
  offer('sed')
  return JSON.parse(fs.readFileSync(join(unpacked, 'released.json'), 'utf8'))
}
