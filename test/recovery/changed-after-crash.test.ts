import fs from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {
  expectLanded,
  filesIn,
  interfere,
  killAtOnce,
  LINES,
  NOT_BY_OMA,
  spawnApart,
  spawnArgs,
} from '../landing/support.js'
import {box, eventually, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'

const EDITED = `${LINES}AGENT\n`
const BEFORE = {'a.txt': LINES, 'b.txt': LINES, 'c.txt': LINES}
const AFTER = {'a.txt': EDITED, 'b.txt': EDITED, 'c.txt': EDITED}
const WORK = `for (const name of ['a', 'b', 'c']) fs.appendFileSync(name + '.txt', 'AGENT\\n')`
const FINISHED = {status: 'completed', merged: true}
const UNDONE = {status: 'crashed', merged: false}
const MEMORY_DISK = '/dev/shm'

/** Kills oma when a.txt is written, and before change number `at` to b.txt: 1 moves it away, 2 puts the new one in. */
async function cutOffLanding({at = 1, work = WORK} = {}) {
  const running = interfere(spawnArgs(work), {action: 'freeze', at, only: 'changes', below: 'b.txt'})
  await eventually(() => running.actedBefore() || running.child.exitCode !== null)
  expect(running.actedBefore(), NOT_BY_OMA).not.to.equal(undefined)
  await killAtOnce()
}

async function expectRecovery(files, record) {
  const {runs} = await box.json(['run:list', 's'])
  expect(runs.at(-1), 'the record').to.include(record)
  expect(filesIn(), 'the checkout').to.eql(files)
}

describe('a landing that was cut off, when the user acts before oma does', () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    box.write(BEFORE)
    box.commitAll()
  })

  it('is finished after git gc, with its diff and no worktree left', async () => {
    await cutOffLanding()
    box.git('gc', '-q', '--prune=now')
    await expectRecovery(AFTER, {...FINISHED, worktree: null})
    expect((await box.oma(['run:diff', 's/qa'])).stdout, 'the diff').to.include('+AGENT')
  })

  it('does not hold up its session when git gc and the loss of its worktree leave nothing to tidy up with', async () => {
    const held = await spawnApart(`put('held.txt', 'held')`, '--no-merge')
    await cutOffLanding()
    fs.rmSync(box.calls()[1].cwd, {recursive: true})
    box.git('worktree', 'prune')
    box.git('gc', '-q', '--prune=now')
    await expectRecovery(AFTER, FINISHED)
    expectLanded(await box.json(['run:merge', held.id]))
    expectLanded(await box.json(['run:resume', 's/qa-2', `js put('more.txt', 'more')`]))
    expect(filesIn(), 'the checkout').to.eql({...AFTER, 'held.txt': 'held', 'more.txt': 'more'})
  })

  for (const command of ['reset --hard', 'stash']) {
    for (const [where, text] of [
      ['far from', `USER\n${LINES}`],
      ['next to', `${LINES}USER\n`],
    ]) {
      it(`is undone after git ${command}, with an uncommitted edit ${where} the agent's`, async () => {
        box.write({'a.txt': text})
        await cutOffLanding()
        box.git(...command.split(' '))
        await expectRecovery(BEFORE, UNDONE)
      })
    }
  }

  it('is undone when git reset --hard brings back a line that the user changed and the agent deleted', async () => {
    box.write({'a.txt': LINES.replace('4', 'USER')})
    await cutOffLanding({work: `put('a.txt', get('a.txt').replace('USER\\n', '')); put('b.txt', 'b')`})
    box.git('reset', '--hard')
    await expectRecovery(BEFORE, UNDONE)
  })

  it('is undone when git reset --hard takes back a line that the user and then the agent changed', async () => {
    box.write({'a.txt': LINES.replace('4', 'USER')})
    await cutOffLanding({work: `put('a.txt', get('a.txt').replace('USER', 'AGENT')); put('b.txt', 'b')`})
    box.git('reset', '--hard')
    await expectRecovery(BEFORE, UNDONE)
  })

  for (const [where, text] of [
    ['far from', `USER\n${EDITED}`],
    ['next to', `${EDITED}USER\n`],
  ]) {
    it(`is finished after an edit of a written file, ${where} the agent's`, async () => {
      await cutOffLanding()
      box.write({'a.txt': text})
      await expectRecovery({...AFTER, 'a.txt': text}, FINISHED)
    })
  }

  describe('by moving the project', () => {
    function move() {
      const moved = join(box.base, 'moved')
      fs.renameSync(box.root, moved)
      box.root = moved
    }

    it('is finished, and recorded as merged', async () => {
      await cutOffLanding()
      move()
      await expectRecovery(AFTER, FINISHED)
    })

    it('is undone after a change of branch, and recorded as not merged', async () => {
      await cutOffLanding()
      move()
      box.git('checkout', '-qb', 'elsewhere')
      await expectRecovery(BEFORE, UNDONE)
    })
  })

  describe('with the git folder on another disk', () => {
    let disk = ''

    beforeEach(function () {
      if (!fs.existsSync(MEMORY_DISK) || fs.statSync(MEMORY_DISK).dev === fs.statSync(box.root).dev) this.skip()
      disk = fs.mkdtempSync(join(MEMORY_DISK, 'oma-test-'))
      fs.cpSync(box.path('.git'), disk, {recursive: true})
      fs.rmSync(box.path('.git'), {recursive: true})
      box.write({'.git': `gitdir: ${disk}\n`})
    })
    afterEach(() => disk && fs.rmSync(disk, {recursive: true, force: true}))

    for (const [moment, at] of [
      ['between two files', 1],
      ['while a file was away', 2],
    ]) {
      it(`gives the user's files back after git clean, when it was cut off ${moment}`, async () => {
        const mine = {'a.txt': `USER a\n${LINES}`, 'b.txt': `USER b\n${LINES}`}
        box.write(mine)
        await cutOffLanding({at})
        expect(box.git('clean', '-fdx', '-e', '.agents'), 'what git clean removed').to.include('.oma-')
        await expectRecovery({...BEFORE, ...mine}, UNDONE)
      })
    }
  })
})
