import fs from 'node:fs'
import {join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import {expect} from 'chai'
import {APART, expectLanded, interfere, killAtOnce, spawnArgs} from '../landing/support.js'
import {box, eventually, useSandbox} from '../support/sandbox.js'

describe('a resume', () => {
  useSandbox()
  beforeEach(() => {
    box.write({'a.txt': 'a\n'})
    box.commitAll()
  })

  for (const [state, text] of [
    ['empty', ''],
    ['half written', '{"'],
  ]) {
    it(`goes on when a kill left the list of provided files ${state}`, async () => {
      box.vendor('claude', `fs.writeFileSync('early.txt', 'early'); await child(); await hang()`)
      box.oma(spawnArgs(''))
      await eventually(() => box.noted('children').length > 0)
      await killAtOnce()
      const lists = fs.readdirSync(box.base, {recursive: true}).filter((file) => file.endsWith('.oma/contents.json'))
      expect(lists, 'the lists to damage').not.to.eql([])
      for (const list of lists) fs.writeFileSync(join(box.base, list), text)
      box.vendor('claude', `fs.writeFileSync('late.txt', 'late'); await answer('ok')`)
      expectLanded(await box.json(['run:resume', 's/qa']))
      expect(['early.txt', 'late.txt'].filter(box.exists), 'the work of both launches').to.have.length(2)
    })
  }

  for (const [what, targets, isolation] of [
    ['a plan', ['s', 's'], APART],
    ['a plan that works in place', ['s', 's'], ['--isolation', 'none']],
    ['a run', ['s/qa', 's/qa'], APART],
    ['a plan and of its run', ['s', 's/qa'], APART],
  ]) {
    it(`of ${what} is refused while another begins`, async () => {
      box.vendor(
        'claude',
        `if (stdin.includes('Succeed')) await answer('ok'); else await print(lines('claude-success')[0])`,
      )
      await box.json(['agent:parallel', '-i', 'qa:Fail', 'backend:Succeed', '--session', 's', ...isolation])
      box.vendor('claude', `await until('go'); fs.appendFileSync('a.txt', 'resumed\\n'); await answer('ok')`)
      const launches = () => box.calls().length - 2
      // They wait for each other before their first write, so that neither can have seen a trace of the other.
      const resumes = targets.map((target) =>
        interfere(['run:resume', target], {name: 'both', action: 'meet', at: 1, only: 'changes'}),
      )
      await eventually(() => launches() > 0)
      // Bounded, since a second resume that waits for the first would never end.
      await Promise.race([...resumes, sleep(5000, undefined, {ref: false})])
      box.release('go')
      const codes = (await Promise.all(resumes)).map(({code}) => code)
      expect({launches: launches(), codes: codes.sort()}, 'the two resumes').to.eql({launches: 1, codes: [0, 2]})
      expect(box.read('a.txt'), 'the work').to.equal('a\nresumed\n')
    })
  }
})
