import fs from 'node:fs'
import {expect} from 'chai'
import {DAY, holdClock, setClock} from '../support/clock.js'
import {box, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'
import {expectLanded, spawnApart} from './support.js'

const LANDED = '.git/oma/landed'
const EXACT = '.git/oma/exact'

const landings = () => fs.readdirSync(box.path(LANDED))

/** Contents by object id, from the format of `git cat-file --batch`. For ASCII only. */
function parseBatch(text) {
  if (!text) return {}
  const [header, oid, size] = /^(\w+) blob (\d+)\n/.exec(text)
  const end = header.length + Number(size)
  return {[oid]: text.slice(header.length, end), ...parseBatch(text.slice(end + 1))}
}

describe('the copies that oma keeps in the git folder', () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    box.write({'a.txt': 'committed\n'})
    box.commitAll()
  })

  it("give a landing's files before and after, even after git gc", async () => {
    box.write({'a.txt': 'USER\n', 'gone.txt': 'untracked\n'})
    await spawnApart(`put('a.txt', 'AGENT'); put('new.txt', 'new'); fs.rmSync('gone.txt')`)
    await box.json(['run:merge', 's'])
    box.git('gc', '-q', '--prune=now')
    const [id] = landings()
    const blobs = parseBatch(box.read(`${LANDED}/${id}/blobs`))
    const {files} = JSON.parse(box.read(`${LANDED}/${id}/done.json`))
    expect(
      files.map(({path, before, after}) => [path, before && blobs[before.oid], after && blobs[after.oid]]),
      'each file before and after',
    ).to.eql([
      ['a.txt', 'USER\n', 'AGENT'],
      ['gone.txt', 'untracked\n', null],
      ['new.txt', null, 'new'],
    ])
  })

  it('of a landing go with cleanup --older-than, once they are that old', async () => {
    holdClock()
    expectLanded(await spawnApart(`put('a.txt', 'AGENT')`))
    setClock(2 * DAY)
    await box.json(['cleanup', '--yes'])
    await box.json(['cleanup', '--yes', '--older-than', '3d'])
    expect(landings(), 'the landings while they are younger').to.have.length(1)
    await box.json(['cleanup', '--yes', '--older-than', '1d'])
    expect(landings(), 'the landings once they are older').to.eql([])
  })

  it('of unconverted files go with cleanup only when no work is held', async () => {
    box.write({'.gitattributes': '* text=auto\n'})
    const {id} = await spawnApart(`put('a.txt', 'AGENT\\r\\n')`, '--no-merge')
    // The first cleanup takes the worktree, so that the second finds the branch alone.
    for (const _ of [1, 2]) await box.json(['cleanup', '--yes'])
    expect(box.exists(EXACT), 'the copies are there while work is held').to.equal(true)
    expectLanded(await box.json(['run:merge', id]))
    await box.json(['cleanup', '--yes'])
    expect(box.exists(EXACT), 'the copies are there after the merge').to.equal(false)
    expect(box.read('a.txt'), 'a.txt').to.equal('AGENT\r\n')
  })
})
