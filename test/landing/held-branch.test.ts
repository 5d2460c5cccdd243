import {expect} from 'chai'
import {box, eventually, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'
import {expectLanded, filesIn, offer, spawnApart} from './support.js'

describe('the branch of held work', () => {
  useSandbox()
  useScriptedVendor()

  it('can be resumed and merged in a reftable repository', async function () {
    if (process.env.OMA_TEST_GIT) offer('git', process.env.OMA_TEST_GIT)
    // The format came with git 2.45.
    if ((await box.shell('git init -q --ref-format=reftable')).code !== 0) this.skip()
    box.git('commit', '-qm', 'Start', '--allow-empty')
    await spawnApart(`put('a.txt', 'first')`, '--no-merge')
    const resumed = await box.json(['run:resume', 's/qa', `js put('b.txt', 'second')`])
    expect(resumed, `the resume (${resumed.error})`).to.include({status: 'completed'})
    expectLanded(await box.json(['run:merge', resumed.id]))
    expect(filesIn(), 'the checkout').to.eql({'a.txt': 'first', 'b.txt': 'second'})
    expect(box.git('branch', '--list', 'oma*'), 'the branches left').to.equal('')
  })

  describe('when the user takes it during a resume', () => {
    const look = (...args) => box.git('-C', '../look', ...args)

    /** Has the branch checked out in `../look`, does `act`, and then lets the agent work. */
    async function resumeAround(act) {
      box.commitAll()
      const {branch} = await spawnApart(`put('a.txt', 'first')`, '--no-merge')
      const resuming = box.json(['run:resume', 's/qa', `js await until('go'); put('a.txt', 'second')`])
      await eventually(() => box.calls().length === 2)
      box.git('worktree', 'add', '-q', '../look', branch)
      act()
      const tip = box.git('rev-parse', branch)
      box.release('go')
      const run = await resuming
      expect(box.git('rev-parse', branch), "the user's branch").to.equal(tip)
      expect(box.git('show', `${run.branch}:a.txt`), 'the work on the branch of the record').to.equal('second')
      return {run, branch, tip}
    }

    it('keeps their commit, also after the merge', async () => {
      const {run, branch, tip} = await resumeAround(() => {
        look('commit', '-qm', 'Mine', '--allow-empty')
        look('checkout', '-q', '--detach')
      })
      expectLanded(await box.json(['run:merge', run.id]))
      expect(box.git('rev-parse', branch), "the user's branch after the merge").to.equal(tip)
    })

    it('stays as they have checked it out', async () => {
      const {branch} = await resumeAround(() => {})
      expect(look('status', '-sb'), 'their status').to.equal(`## ${branch}\n`)
    })
  })
})
