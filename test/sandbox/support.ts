import fs from 'node:fs'
import {join} from 'node:path'
import {findProgram} from '../../src/lib/process/find-program.js'
import {bubblewrap} from '../../src/lib/sandbox/bubblewrap.js'
import {probe} from '../../src/lib/sandbox/probe.js'
import ownProcesses from '../support/own-processes.cjs'
import {box, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'

export const BWRAP = findProgram('bwrap', '/')

/** A committed project with the scripted claude, and bwrap on its PATH. It skips where bwrap cannot work. */
export function useBubblewrap() {
  before(function () {
    if (!BWRAP || probe(bubblewrap, BWRAP)) this.skip()
  })
  afterEach(() => ownProcesses.kill(box.home, 'everything'))
  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    for (const name of ['bwrap', 'env', 'mkdir', 'setsid']) addProgram(name)
    box.write({'a.txt': 'a\n'})
    box.commitAll()
  })
}

/** False when the machine does not have it. */
export function addProgram(name, path = findProgram(name, '/')) {
  if (path) fs.symlinkSync(path, join(box.bin, name))
  return Boolean(path)
}

export const configure = (settings) => box.write({'.agents/oma-config.yaml': JSON.stringify(settings)})

/** As JavaScript, in a form that oma does not take for a path of the checkout, which it would point at the worktree. */
export const literally = (paths) => JSON.stringify(paths).replaceAll('/', '\\/')

/** JavaScript for the scripted vendor, whose answer then lists the paths that it could write. */
export function tryWrites(...paths) {
  return `return JSON.stringify(${literally(paths)}.filter((path) => { try { put(path, 'x'); return true } catch {} }))`
}

export function written(run) {
  if (run.status !== 'completed') throw new Error(JSON.stringify(run))
  return JSON.parse(run.answer)
}

/** The test's living processes, as seen from outside the sandbox. */
export const commandsAlive = () => ownProcesses.processesOf(box.home).map(({command}) => command)
