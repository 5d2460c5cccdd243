import {expect} from 'chai'
import {box, useSandbox} from '../support/sandbox.js'

describe('handing a plan to a background supervisor', () => {
  useSandbox()
  beforeEach(() => box.vendor('claude', 'await answer(String(stdin.length))'))

  it('starts a plan of 150 tasks', async () => {
    box.write({'../bin/quick': '#!/bin/sh\necho done\n'})
    await box.shell('/bin/chmod +x ../bin/quick')
    box.write({'.agents/skills/oma-orchestrator/config/cli-config.yaml': 'vendors: {quick: {command: quick}}'})
    const tasks = Array(150).fill('qa:Do it')
    const started = await box.json(['agent:parallel', '-i', ...tasks, '-m', 'quick', '--session', 's', '--no-wait'])
    expect([started.exit, started.runs.length]).to.eql([0, 150])
    expect((await box.json(['run:wait', 's'])).ok).to.equal(true)
  })

  for (const size of [300_000, 8_000_000]) {
    it(`starts a run with a prompt of ${size} bytes`, async () => {
      const started = await box.json(['agent:spawn', 'qa', '-', 's', '--no-wait'], {stdin: 'x'.repeat(size)})
      expect(started).to.include({exit: 0, id: 's/qa'})
      expect((await box.json(['run:output', 's', '--wait'])).answer).to.equal(String(size))
    })
  }

  for (const size of [10, 300_000]) {
    it(`is an error when the supervisor dies before it has taken a prompt of ${size} bytes`, async () => {
      box.write({'../die.cjs': `if (process.argv.includes('run:supervise')) throw new Error('Out of luck')`})
      const env = {NODE_OPTIONS: `--require ${box.path('../die.cjs')}`}
      const reply = await box.json(['agent:spawn', 'qa', '-', 's', '--no-wait'], {stdin: 'x'.repeat(size), env})
      expect(reply).to.include({exit: 1, code: 'internal', error: 'The background supervisor died as it started.'})
      expect(box.calls()).to.eql([])
    })
  }
})
