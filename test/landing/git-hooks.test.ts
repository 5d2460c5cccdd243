import fs from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {box, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'
import {expectLanded, killAtOnce, offer, ownProcesses, spawnApart} from './support.js'

const EVENTS = [
  'reference-transaction',
  'post-index-change',
  'post-checkout',
  'pre-commit',
  'post-commit',
  'post-merge',
  'pre-auto-gc',
]

const noteRun = (what) => `echo '"${what}"' >> '${join(box.notes, 'ran')}'`

/** Goes through the commands that call git. The agent itself calls none. */
async function useOma() {
  expectLanded(await spawnApart(`put('a.txt', 'landed')`))
  const {id} = await spawnApart(`put('b.txt', 'held')`, '--no-merge')
  await box.oma(['run:diff', id])
  await box.json(['cleanup', '--yes'])
  expectLanded(await box.json(['run:merge', id]))
  await box.json(['agent:spawn', 'qa', `js put('c.txt', 'in place')`, 's', '--isolation', 'none'])
}

describe("oma's own git calls", () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    if (process.env.OMA_TEST_GIT) offer('git', process.env.OMA_TEST_GIT)
    box.write({'a.txt': 'a'})
    box.commitAll()
    box.write({'untracked.txt': 'mine'})
  })

  it("run no hook that is set in the repository's or the user's config", async function () {
    for (const [scope, name] of [
      ['--local', 'lint'],
      ['--global', 'Team.rules=strict'],
    ]) {
      box.git('config', scope, `hook.${name}.command`, `${noteRun(name)}; :`)
      for (const event of EVENTS) box.git('config', scope, '--add', `hook.${name}.event`, event)
    }
    box.git('branch', 'probe')
    // Such hooks came with git 2.54.
    if (box.noted('ran').length === 0) this.skip()
    fs.rmSync(join(box.notes, 'ran'))
    await useOma()
    expect(box.noted('ran'), 'the hooks that ran').to.eql([])
  })

  it('run no core.fsmonitor program', async () => {
    fs.writeFileSync(join(box.bin, 'monitor'), `#!/bin/sh\n${noteRun('monitor')}\nexit 1\n`, {mode: 0o755})
    box.git('config', '--global', 'core.fsmonitor', join(box.bin, 'monitor'))
    await useOma()
    expect(box.noted('ran'), 'the runs of the program').to.eql([])
  })

  it('start no core.fsmonitor daemon', async function () {
    if (!box.git('version', '--build-options').includes('fsmonitor--daemon')) this.skip()
    box.git('config', '--global', 'core.fsmonitor', 'true')
    // A daemon ends with its worktree, so only git's trace shows all that were started.
    box.git('config', '--global', 'trace2.normalTarget', join(box.notes, 'trace'))
    try {
      await useOma()
      const starts = fs.readFileSync(join(box.notes, 'trace'), 'utf8').match(/fsmonitor--daemon start/g) ?? []
      expect(starts.length, "daemon starts in git's trace").to.equal(0)
    } finally {
      await killAtOnce(ownProcesses())
    }
  })
})
