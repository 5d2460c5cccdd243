import {expect} from 'chai'
import {DAY, holdClock, MINUTE, SECOND, setClock} from '../support/clock.js'
import {box, eventually} from '../support/sandbox.js'
import {mirrorOf, startWorker, submit, useCluster} from './cluster.js'

describe("a worker's repository", () => {
  useCluster()
  const inMirror = (...args) => box.git('-C', mirrorOf('one'), ...args).trim()

  it('keeps a branch that was never delivered for 7 days', async () => {
    await startWorker('one')
    await submit('')
    for (const days of [6, 8]) {
      box.env.GIT_COMMITTER_DATE = new Date(Date.now() - days * DAY).toISOString()
      const tree = inMirror('mktree')
      inMirror('branch', `oma/lost/${days}-days`, inMirror('commit-tree', '-m', 'Work', tree))
    }
    delete box.env.GIT_COMMITTER_DATE
    await submit(`put('b.txt', 'b')`)
    await eventually(() => inMirror('branch', '--list', 'oma/lost/8-days') === '')
    expect(inMirror('branch', '--list', 'oma/lost/*')).to.equal('oma/lost/6-days')
  })

  it('fetches the seed at most once a minute', async () => {
    box.git('clone', '-q', '--bare', '.', '../remote.git')
    box.env.OMA_QUEUE_SEED = `file://${box.base}/remote.git`
    // A lease so long that it outlasts the minute.
    box.env.OMA_QUEUE_LEASE_SECONDS = '600'
    const submitter = {...box.env}
    holdClock()
    await startWorker('one')
    box.env = submitter
    await submit('')
    box.git('-C', '../remote.git', 'branch', 'later')
    const hasFetchedAt = async (ms) => {
      setClock(ms)
      expect(await submit('')).to.include({status: 'completed'})
      return inMirror('branch', '--remotes').includes('seed/later')
    }
    expect([await hasFetchedAt(10 * SECOND), await hasFetchedAt(MINUTE)]).to.eql([false, true])
  })

  it('drops the oldest snapshots beyond 20', async () => {
    await startWorker('one')
    await submit('')
    const held = () => inMirror('for-each-ref', '--format=%(refname:lstrip=3)', 'refs/oma/held').split('\n')
    for (let index = 10; index < 35; index++) {
      box.write({'a.txt': String(index)})
      box.git('add', 'a.txt')
      const commit = box.git('commit-tree', '-m', 'Snapshot', box.git('write-tree').trim()).trim()
      inMirror('fetch', '-q', box.root, `${commit}:refs/oma/held/00${index}-${commit}`)
    }
    box.write({'a.txt': 'new'})
    await submit('')
    const old = held().filter((name) => name.startsWith('00'))
    expect(held().length).to.equal(20)
    expect(old.at(-1)).to.match(/^0034-/)
    expect(old[0]).not.to.match(/^0010-/)
  })
})
