import {expect} from 'chai'
import {REMOTE, useExecutor} from '../remote/support.js'
import {box} from '../support/sandbox.js'
import {spawnJs} from '../support/scripted.js'
import {tryWrites, useBubblewrap, written} from './support.js'

describe('the sandbox on a worker', () => {
  useBubblewrap()
  useExecutor()

  it('confines the agent and the checks, and tells the submitter', async () => {
    const js = tryWrites('b.txt', `${box.home}/h`, box.path('../worker/a.txt'))
    const run = await spawnJs(js, ...REMOTE, '-m', 'claude', '--check', '! (echo > $HOME/h)')
    expect([written(run), run.worker, run.sandboxed, box.read('b.txt')]).to.eql([['b.txt'], 'here', true, 'x'])
    expect(run.refusals.map(({tool}) => tool)).to.eql(['sandbox'])
  })

  it('is off when the submitter says so', async () => {
    const run = await spawnJs(tryWrites(`${box.home}/h`), ...REMOTE, '-m', 'claude', '--sandbox', 'off')
    expect([written(run).length, run.sandboxed]).to.eql([1, false])
  })
})
