import {execFileSync} from 'node:child_process'
import fs from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {findProgram} from '../../src/lib/process/find-program.js'
import {processTable} from '../../src/lib/process/table.js'
import {box, eventually, isAlive, OMA} from '../support/sandbox.js'
import {spawnJs} from '../support/scripted.js'

export const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n'
export const APART = ['--isolation', 'worktree']

export const spawnApart = (js, ...flags) => spawnJs(js, ...APART, ...flags)
export const spawnArgs = (js, session = 's') => ['agent:spawn', 'qa', `js ${js}`, session, ...APART]

/** Starts a run that has its worktree. The function that it gives lets the agent work, and waits for the run. */
export async function pausedRun(js, ...flags) {
  const run = spawnApart(`await until('go'); ${js}`, ...flags)
  await eventually(() => box.calls().length > 0)
  return () => {
    box.release('go')
    return run
  }
}

/** Leaves the work of a `--no-merge` run on its branch alone. */
export async function removeWorktreeOf(run) {
  expect(run, `the held run (${run.message})`).to.include({status: 'completed', merged: false})
  await box.json(['cleanup', '--yes'])
  expect(fs.existsSync(run.worktree), 'the worktree is there after cleanup').to.equal(false)
}

export function expectLanded(run) {
  expect(run, `the run (${run.message ?? run.error})`).to.include({status: 'completed', merged: true})
}

/** The user's files. Names and contents are read as Latin-1, which keeps every byte. */
export function filesIn(folder = box.root, prefix = '') {
  const files = {}
  for (const name of fs.readdirSync(Buffer.from(folder, 'latin1'), 'latin1')) {
    if (['.git', '.agents', '.serena'].includes(name)) continue
    const path = Buffer.from(`${folder}/${name}`, 'latin1')
    const stat = fs.lstatSync(path)
    if (stat.isDirectory()) Object.assign(files, filesIn(`${folder}/${name}`, `${prefix}${name}/`))
    else files[prefix + name] = stat.isSymbolicLink() ? `-> ${fs.readlinkSync(path)}` : fs.readFileSync(path, 'latin1')
  }
  return files
}

/**
 * Starts oma, and does `action` of interfere.cjs before its disk call number `at`. The calls that count are those with
 * the property `only` (`changes` or `needsSpace`), on a path of the checkout that starts with `below`, and made once the
 * file `after` exists.
 */
export function interfere(args, {name = `interference-${box.started.length}`, ...plan}) {
  const notes = {trace: join(box.notes, `${name}-trace`), acted: join(box.notes, `${name}-acted`)}
  const running = box.start(process.execPath, ['-r', join(import.meta.dirname, 'interfere.cjs'), OMA, ...args], {
    env: {INTERFERENCE: JSON.stringify({checkout: box.root, ...notes, ...plan})},
  })
  return Object.assign(running, {
    trace: () => box.noted(`${name}-trace`),
    actedBefore: () => box.noted(`${name}-acted`)[0],
  })
}

export const NOT_BY_OMA = 'oma itself wrote the checkout, where the test can come between its calls'

/** Only what this test started has its home folder. */
export const ownProcesses = () =>
  processTable.list().filter(({zombie, markers}) => !zombie && markers().includes(`HOME=${box.home}`))

/** Stops them all first, so that none can react to the death of another. */
export async function killAtOnce(processes = ownProcesses()) {
  for (const signal of ['SIGSTOP', 'SIGKILL']) {
    for (const {pid} of processes) {
      try {
        process.kill(pid, signal)
      } catch (error) {
        if (error.code !== 'ESRCH') throw error
      }
    }
  }
  await eventually(() => !processes.some(({pid}) => isAlive(pid)))
}

/** Puts a program of the machine on the sandbox's PATH. False when there is none. */
export function offer(name, program = findProgram(name, '/')) {
  if (!program) return false
  fs.rmSync(join(box.bin, name), {force: true})
  fs.symlinkSync(program, join(box.bin, name))
  return true
}

/** Saves the project and its worktrees. The function that it gives puts them back. */
export function checkpoint() {
  const saved = fs.mkdtempSync(join(box.base, 'saved-'))
  execFileSync('cp', ['-a', box.root, box.home, saved])
  return () => {
    for (const folder of [box.root, box.home]) fs.rmSync(folder, {recursive: true})
    execFileSync('cp', ['-a', `${saved}/.`, box.base])
  }
}
