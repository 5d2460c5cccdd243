import {expect} from 'chai'
import {box, eventually, useSandbox} from '../support/sandbox.js'
import {planJs, useScriptedVendor} from '../support/scripted.js'
import {APART, expectLanded, filesIn, LINES, pausedRun, spawnApart} from './support.js'

const WORK = `put('a.txt', get('a.txt') + 'AGENT\\n')`
const EDITED = `${LINES}AGENT\n`

const stopAtConflict = (...args) => expect(() => box.git(...args), `git ${args[0]} stops`).to.throw()
const checkoutState = () => ({
  files: filesIn(),
  index: box.git('ls-files', '--stage'),
  head: box.git('rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'),
})

function commit(files) {
  box.write(files)
  box.git('commit', '-qam', 'Change')
}

function expectWaiting(run, reason) {
  expect(run, 'the run').to.include({status: 'failed', reason: 'conflict', merged: false})
  expect(run.message, 'the next step').to.include(`oma run:merge ${run.id}`)
  expect(run.message.replaceAll('run:merge', ''), 'the reason').to.match(reason)
  expect(box.git('show', `${run.branch}:a.txt`), 'the work on its branch').to.equal(EDITED)
}

describe('a checkout that moved during the run', () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    box.write({'a.txt': LINES, 'both.txt': 'start\n'})
    box.commitAll()
    box.git('checkout', '-qb', 'elsewhere')
    commit({'both.txt': 'elsewhere\n'})
    box.git('checkout', '-qb', 'feature', 'HEAD~1')
    commit({'both.txt': 'first\n'})
    commit({'both.txt': 'second\n'})
  })

  for (const [situation, reason, move] of [
    ['is on another branch', /elsewhere/, () => box.git('checkout', '-q', 'elsewhere')],
    ['is on a new branch at the same commit', /fresh/, () => box.git('checkout', '-qb', 'fresh')],
    ['has detached HEAD', /detached|feature/, () => box.git('checkout', '-q', '--detach')],
    ['is in a rebase', /rebas/, () => stopAtConflict('rebase', 'elsewhere')],
    ['is in a rebase that applies patches', /rebas/, () => stopAtConflict('rebase', '--apply', 'elsewhere')],
    [
      'is in git am',
      /git am/,
      () => stopAtConflict('am', box.git('format-patch', '-1', '-o', box.notes, 'elsewhere').trim()),
    ],
    ['is in a bisect', /bisect/, () => box.git('bisect', 'start', 'HEAD', 'HEAD~2')],
    ['has begun a bisect, still on the branch', /bisect/, () => box.git('bisect', 'start')],
    ['has begun a merge', /\bmerg(e|ing)\b/, () => stopAtConflict('merge', 'elsewhere')],
  ]) {
    it(`is left alone when the user ${situation}`, async () => {
      const finish = await pausedRun(WORK)
      move()
      const before = checkoutState()
      expectWaiting(await finish(), reason)
      expect(checkoutState(), 'the checkout').to.eql(before)
    })
  }

  it('is left alone by a task that was still queued when the user changed branch', async () => {
    const plan = planJs([{js: `await until('go')`}, {id: 'queued', js: WORK}], '-j', '1', ...APART)
    await eventually(() => box.calls().length > 0)
    box.git('checkout', '-q', 'elsewhere')
    const before = checkoutState()
    box.release('go')
    expectWaiting((await plan).runs[1], /elsewhere/)
    expect(checkoutState(), 'the checkout').to.eql(before)
  })

  it('takes the work after a new commit on the same branch', async () => {
    const finish = await pausedRun(WORK)
    commit({'a.txt': `USER\n${LINES}`})
    expectLanded(await finish())
    expect(box.read('a.txt'), 'both changes').to.equal(`USER\n${EDITED}`)
  })

  it('takes the work when the user is back on the branch', async () => {
    const finish = await pausedRun(WORK)
    box.git('checkout', '-q', 'elsewhere')
    box.git('checkout', '-q', 'feature')
    expectLanded(await finish())
  })

  it('takes waiting work on whatever branch run:merge is called', async () => {
    const finish = await pausedRun(WORK)
    box.git('checkout', '-q', 'elsewhere')
    expect((await finish()).merged, 'merged unasked').to.equal(false)
    expect(await box.json(['run:merge', 's']), 'run:merge').to.include({exit: 0, merged: true})
    expect(filesIn(), 'the checkout').to.eql({'a.txt': EDITED, 'both.txt': 'elsewhere\n'})
  })

  it('refuses run:merge in a rebase begun since, and takes the work after it', async () => {
    await spawnApart(WORK, '--no-merge')
    stopAtConflict('rebase', 'elsewhere')
    const before = checkoutState()
    const refusal = await box.json(['run:merge', 's'])
    expect(refusal, 'run:merge in the rebase').to.include({exit: 1, code: 'conflict'})
    expect(refusal.error, 'the reason').to.match(/rebas/)
    expect(checkoutState(), 'the checkout').to.eql(before)
    box.git('rebase', '--abort')
    await box.json(['run:merge', 's'])
    expect(box.read('a.txt'), 'the file after the rebase').to.equal(EDITED)
  })
})
