import fs from 'node:fs'
import {dirname} from 'node:path'
import {isDeepStrictEqual} from 'node:util'
import {expect} from 'chai'
import {box, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'
import {onOwnDisk} from './disk.js'
import {checkpoint, filesIn, interfere, NOT_BY_OMA, spawnApart, spawnArgs} from './support.js'

const KB = 1024
// The first file shrinks and the last grows, so that the space for writing the first one back is gone.
const BEFORE = {'src/a.txt': 'long\n'.repeat(24 * KB), 'src/deleted.txt': 'old\n', 'src/z.txt': 'old\n'}
const AFTER = {'src/a.txt': 'short\n', 'src/new/added.txt': 'new\n', 'src/z.txt': 'long\n'.repeat(120 * KB)}
const WORK = `put('src/a.txt', 'short\\n'); fs.rmSync('src/deleted.txt'); put('src/new/added.txt', 'new\\n'); put('src/z.txt', 'long\\n'.repeat(${120 * KB}))`

function stateOf(folder = box.root) {
  const files = filesIn(folder)
  if (isDeepStrictEqual(files, BEFORE)) return 'nothing'
  if (isDeepStrictEqual(files, AFTER)) return 'all'
  return Object.entries(files)
    .map(([name, text]) => `${name}: ${text.length} bytes`)
    .join(', ')
}

function expectAllOrNothing(state, exit, when) {
  expect(state, `what landed ${when}`).to.be.oneOf(['all', 'nothing'])
  if (state === 'nothing') expect(exit, `the exit code with nothing landed ${when}`).not.to.equal(0)
}

async function expectMergeToLand(when) {
  const run = await box.json(['run:merge', 's'])
  expect([run.merged, stateOf()], `run:merge with space again (${run.error}), ${when}`).to.eql([true, 'all'])
}

function fillUp(file, spare) {
  fs.rmSync(file, {force: true})
  const {bavail, bsize} = fs.statfsSync(dirname(file))
  fs.writeFileSync(file, Buffer.alloc(Math.max(0, bavail * bsize - spare)))
}

describe('a disk that fills during a landing', function () {
  this.timeout(180_000)
  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    box.write(BEFORE)
    box.commitAll()
  })

  for (const [how, action] of [
    ['for one call', 'fail'],
    ['from then on', 'fill'],
  ]) {
    it(`leaves all or nothing when it is full ${how}, at each write of run:merge`, async () => {
      await spawnApart(WORK, '--no-merge')
      const restore = checkpoint()
      const undisturbed = interfere(['run:merge', 's'], {only: 'needsSpace'})
      await undisturbed
      const lastInCheckout =
        undisturbed.trace().findLastIndex(({files}) => files.some((file) => file.startsWith('src/'))) + 1
      expect(lastInCheckout, NOT_BY_OMA).to.be.above(0)
      // The write that follows the last file is the one that records the landing.
      for (let at = 1; at <= lastInCheckout + 1; at++) {
        restore()
        const running = interfere(['run:merge', 's'], {action, at, only: 'needsSpace'})
        const {code} = await running
        const when = `after ENOSPC from call ${at} (${running.actedBefore()?.name} ${running.actedBefore()?.files})`
        expectAllOrNothing(stateOf(), code, when)
        await expectMergeToLand(when)
      }
    })
  }

  it('keeps the work of a run that lands by itself', async () => {
    const running = interfere(spawnArgs(WORK), {action: 'fill', at: 3, only: 'needsSpace', below: 'src/'})
    const {code} = await running
    expect(running.actedBefore(), NOT_BY_OMA).not.to.equal(undefined)
    expectAllOrNothing(stateOf(), code, 'on the full disk')
    await expectMergeToLand('after the run')
  })

  it('leaves all or nothing on a real disk, however little space is left', function () {
    return onOwnDisk(this, 'mount -t tmpfs -o size=6m tmpfs "$DISK"', async ({json, fromOutside}) => {
      expect(await json([...spawnArgs(WORK), '--no-merge']), 'the held run').to.include({status: 'completed'})
      for (const spare of [0, 40, 150, 400, 550]) {
        fillUp(fromOutside('filler'), spare * KB)
        const {exit} = await json(['run:merge', 's'])
        expectAllOrNothing(stateOf(fromOutside('project')), exit, `with ${spare} KB free`)
      }
      fs.rmSync(fromOutside('filler'))
      const run = await json(['run:merge', 's'])
      expect([run.merged, stateOf(fromOutside('project'))], `with space again (${run.error})`).to.eql([true, 'all'])
    })
  })
})
