import {expect} from 'chai'
import fc from 'fast-check'
import stringWidth from 'string-width'
import {abridge, sessionStateOf, summaryOf} from '../../src/lib/dashboard/state.js'
import {RunList} from '../../src/lib/dashboard/terminal/run-list.js'
import {newRecord} from '../../src/lib/store/record.js'
import {parsePatch} from '../../src/web/tabs/patch.js'
import {forAll} from '../support/property.js'
import {box, useSandbox} from '../support/sandbox.js'
import {storeRun} from './support.js'

describe('dashboard without a terminal', () => {
  useSandbox()

  it('says how to start when there are no runs', async () => {
    const {code, stdout} = await box.oma(['dashboard'])
    expect([code, box.exists('.agents')]).to.eql([0, false])
    expect(stdout).to.include('oma agent:spawn')
  })

  it("prints the state once, with the worker, and without obeying agents' text", async () => {
    const usage = {inputTokens: 12_000, cachedTokens: 0, outputTokens: 300, costUsd: 0.42}
    const startedAt = new Date().toISOString()
    storeRun('s/api', {status: 'running', startedAt, usage, worker: 'box-2', activity: '\u001b[2Jwipe'})
    const {stdout} = await box.oma(['dashboard'])
    expect(stdout)
      .to.match(/api +● running +claude +box-2 +\S+ +12\.3k +\$0\.42 +\d+s .*\\u001b\[2Jwipe/)
      .and.not.include('\u001b')
    expect((await box.json(['dashboard'])).sessions[0].runs[0]).to.include({id: 's/api', worker: 'box-2'})
  })
})

describe("the terminal dashboard's list", () => {
  it('fits any size, with the selected run in view', () => {
    const sizes = fc.record({width: fc.integer({min: 12, max: 140}), height: fc.integer({min: 2, max: 30})})
    return forAll(sizes, fc.nat(24), fc.string({unit: 'grapheme', maxLength: 40}), (size, steps, activity) => {
      const facts = {session: '会话', agent: 'qa', vendor: 'claude', status: 'running', activity}
      const runs = Array.from({length: 25}, (_, index) => abridge(newRecord({...facts, task: `接口${index}`}), 0))
      const list = new RunList({sessions: [sessionStateOf('会话', runs, 25)], sessionCount: 1, problem: null})
      list.move(steps)
      const lines = list.render((_style, text) => text, size)
      expect(lines.length).to.be.at.most(size.height)
      expect(Math.max(...lines.map((line) => stringWidth(line)))).to.be.at.most(size.width)
      expect(lines.find((line) => line.startsWith('❯'))).to.include(`接口${steps}`)
    })
  }).timeout(120_000)
})

describe("a session's summary", () => {
  it('says so while it covers only a part of the runs', () => {
    const run = abridge(newRecord({session: 's', task: 'api', status: 'completed'}), 0)
    expect(summaryOf(sessionStateOf('s', [run], 1))).to.eql(['1 completed'])
    expect(summaryOf(sessionStateOf('s', [run], 1200))).to.eql(['counted 1 of 1,200 runs so far', '1 completed'])
  })
})

describe("the page's patch reader", () => {
  it('numbers lines, reads quoted names and leaves binary data out', () => {
    const files = parsePatch(
      [
        'diff --git a/a b/c.sql b/a b/c.sql\n--- a/a b/c.sql\n+++ b/a b/c.sql\n@@ -7,2 +9,2 @@\n same\n--- old\n+new',
        'diff --git "a/caf\\303\\251.png" "b/caf\\303\\251.png"\nGIT binary patch\nliteral 3\nKcmZQz\n',
      ].join('\n'),
    )
    expect(files.map(({name}) => name)).to.eql(['a b/c.sql', 'café.png'])
    expect(files[0].lines.slice(1).map(({kind, number}) => `${kind} ${number}`)).to.eql([
      'context 9',
      'removed 8',
      'added 10',
    ])
    expect(files[1].lines).to.eql([{kind: 'note', text: 'GIT binary patch'}])
  })
})
