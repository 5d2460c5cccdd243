import fs from 'node:fs'
import {expect} from 'chai'
import {newRecord} from '../../src/lib/store/record.js'
import {RunStore} from '../../src/lib/store/store.js'
import {box, useSandbox} from '../support/sandbox.js'

describe('a session too large to read whole', () => {
  useSandbox()

  function storePlan(name, size, minute) {
    const store = new RunStore(box.root)
    const created = new Date(Date.UTC(2025, 0, 1, 0, minute))
    store.ensureSession('s')
    return Array.from({length: size}, (_, position) => {
      const run = {
        session: 's',
        task: `${name}-${position}`,
        agent: 'qa',
        vendor: 'claude',
        workspace: box.root,
        answer: `${name}-${position}`,
      }
      const owner = {supervisor: {id: `1-${name}`}, position, process: null, tempFiles: []}
      fs.writeFileSync(store.pathOf(run, 'task'), '{}')
      // File times are coarse: a hundred neighbours share one.
      const time = new Date(created.getTime() + Math.floor(position / 100) * 4)
      fs.utimesSync(store.pathOf(run, 'task'), time, time)
      store.save(newRecord({...run, status: 'completed', createdAt: created.toISOString(), owner}))
      return run.task
    })
  }
  const listed = async (...args) => (await box.json(['run:list', ...args])).runs.map(({task}) => task)

  it('still gives its newest runs in order, and all of the last plan', async () => {
    const large = storePlan('z', 700, 0)
    expect(await listed()).to.deep.equal(large.slice(-50))
    expect(await listed('latest')).to.deep.equal(large)
    expect((await box.oma(['run:output', 'latest'])).stdout).to.equal('z-699\n')
    const small = storePlan('a', 3, 1)
    expect(await listed('-n', '5')).to.deep.equal([...large.slice(-2), ...small])
    expect(await listed('latest')).to.deep.equal(small)
    expect(await listed('s')).to.have.lengthOf(703)
  })
})
