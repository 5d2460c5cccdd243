import {join} from 'node:path'
import {expect} from 'chai'
import {box, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'
import {checkpoint, filesIn, interfere, LINES, NOT_BY_OMA, spawnArgs} from './support.js'

const EDITED = `${LINES}AGENT\n`
// Files on both sides of the saved one, so that a landing that gives up has something to take back.
const BEFORE = {'a.txt': LINES, 'm/changed.txt': LINES, 'm/deleted.txt': LINES, 'z.txt': LINES}
const AFTER = {'a.txt': EDITED, 'm/added.txt': 'AGENT\n', 'm/changed.txt': EDITED, 'z.txt': EDITED}
const WORK = `fs.rmSync('m/deleted.txt'); for (const file of Object.entries(${JSON.stringify(AFTER)})) put(...file)`

const without = (files, names) => Object.fromEntries(Object.entries(files).filter(([name]) => !names.includes(name)))

function expectNothingLost(run, saved, when) {
  const files = filesIn()
  for (const name of saved) expect(files[name] ?? 'no file', `${name}, ${when}`).to.match(/^USER\n/)
  if (run.status === 'completed') {
    expect(run.merged, `merged, ${when}`).to.equal(true)
    for (const name of saved) expect(files[name], `${name}, ${when}`).to.equal(`USER\n${AFTER[name] ?? BEFORE[name]}`)
    expect(without(files, saved), `the other files, ${when}`).to.eql(without(AFTER, saved))
    return
  }
  expect(run, `the run (${run.message}), ${when}`).to.include({status: 'failed', reason: 'conflict', merged: false})
  expect(without(files, saved), `the other files, ${when}`).to.eql(without(BEFORE, saved))
  for (const [name, text] of Object.entries(AFTER))
    expect(box.git('show', `${run.branch}:${name}`), `${name} on the branch, ${when}`).to.include(text)
}

/** One run for each of the calls that `aim` counts once the agent is done, with the save just before that call. */
async function saveBeforeEachCall(saved, aim) {
  const after = join(box.notes, 'worked')
  const buffers = Object.fromEntries(saved.map((name) => [name, BEFORE[name] ?? '']))
  const restore = checkpoint()
  for (let at = 1; ; at++) {
    const args = [...spawnArgs(`${WORK}; put('${after}-${at}', '')`), '--json']
    const running = interfere(args, {action: 'save', at, after: `${after}-${at}`, buffers, ...aim})
    const run = JSON.parse((await running).stdout)
    const call = running.actedBefore()
    if (!call) {
      expect(filesIn(), 'the checkout when nobody saves').to.eql(AFTER)
      expect(
        running.trace().some(({changes}) => changes),
        NOT_BY_OMA,
      ).to.equal(true)
      return
    }
    expectNothingLost(run, saved, `saved before call ${at} (${call.name} ${call.files})`)
    restore()
  }
}

describe('a save during a landing', function () {
  this.timeout(120_000)
  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    box.write(BEFORE)
    box.commitAll()
  })

  // A save before a call on another file is, for this one, a save before its next call.
  for (const [how, file, byRename] of [
    ['in place, to a file that the agent changes', 'm/changed.txt', false],
    ['by a rename, over a file that the agent changes', 'm/changed.txt', true],
    ['in place, to a file that the agent deletes', 'm/deleted.txt', false],
    ['by a rename, over a file that the agent deletes', 'm/deleted.txt', true],
    ['as a new file, where the agent adds one', 'm/added.txt', false],
  ]) {
    it(`survives when written ${how}`, () => saveBeforeEachCall([file], {below: file, byRename}))
  }

  it('survives in files that have landed, when a save to another makes the landing turn back', () =>
    saveBeforeEachCall(['a.txt', 'm/changed.txt', 'z.txt'], {below: 'm/changed.txt', only: 'changes'}))
})
