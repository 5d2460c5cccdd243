import fs from 'node:fs'
import {expect} from 'chai'
import {box, eventually, useSandbox} from '../support/sandbox.js'
import {startServer, startWaitingRun, storeRun} from './support.js'

const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000)

/** `old` is the oldest of more sessions than the feed keeps. */
function storeManySessions() {
  storeRun('old/first', {createdAt: minutesAgo(90).toISOString()})
  for (let index = 0; index < 45; index++) storeRun(`newer-${index}/task`)
  fs.utimesSync(box.path('.agents/results/old/.stamp'), minutesAgo(90), minutesAgo(90))
}

describe("the dashboards' feed", () => {
  useSandbox()

  it('follows a run in a store that did not exist, and lists only the start of its answer', async () => {
    const pushed = await (await startServer()).listen()
    expect(box.exists('.agents')).to.equal(false)
    await startWaitingRun()
    await eventually(() => pushed.run('s/backend')?.activity?.startsWith('Bash node -p'))
    box.release('go')
    await eventually(() => pushed.run('s/backend').status === 'completed')
    expect(pushed.run('s/backend').answer).to.equal('Added the check.')
    expect(pushed.run('s/backend')).not.to.have.property('owner')
  })

  it('sends only the sessions that changed', async () => {
    storeRun('a/one')
    storeRun('b/one')
    const pushed = await (await startServer()).listen()
    storeRun('a/two')
    await eventually(() => pushed.run('a/two'))
    const [first, ...later] = pushed.messages()
    expect([first.type, later[0].type]).to.eql(['full', 'update'])
    expect(later.flatMap(({data}) => data.sessions.map(({id}) => id))).not.to.include('b')
  })

  it('notices a session or the store being deleted, and coming back', async () => {
    storeRun('a/one')
    storeRun('b/one')
    const pushed = await (await startServer()).listen()
    const shows = (ids) => eventually(() => String(pushed.runs().map(({id}) => id)) === ids)
    fs.rmSync(box.path('.agents/results/a'), {recursive: true})
    await shows('b/one')
    fs.rmSync(box.path('.agents'), {recursive: true})
    storeRun('b/two')
    await shows('b/two')
    fs.rmSync(box.path('.agents'), {recursive: true})
    await shows('')
    await eventually(() => pushed.messages().at(-1).data.sessionCount === 0)
  })

  it('notices a supervisor that dies without a word', async () => {
    const supervisor = box.start('sleep', ['60']).child
    storeRun('s/api', {status: 'running', pid: supervisor.pid})
    const pushed = await (await startServer()).listen()
    expect(pushed.run('s/api').status).to.equal('running')
    supervisor.kill('SIGKILL')
    await eventually(() => pushed.run('s/api').status === 'crashed')
  })

  it('shows damaged records as crashed, beside the sound ones', async () => {
    storeRun('s/sound')
    storeRun('s/odd', {usage: null})
    box.write({'.agents/results/s/cut.run.json': '{"version": 1, "sta'})
    const {ask, listen} = await startServer()
    const pushed = await listen()
    expect(pushed.run('s/sound').status).to.equal('completed')
    expect(pushed.run('s/cut').message).to.include('cut short or damaged')
    expect(pushed.run('s/odd').message).to.include('its "usage" is damaged')
    expect((await ask('/api/run?id=s/odd')).body.status).to.equal('crashed')
  })

  it('leaves old sessions out until they are asked for', async () => {
    storeManySessions()
    const {ask, listen} = await startServer()
    const pushed = await listen()
    expect([pushed.runs().length, pushed.messages()[0].data.sessionCount]).to.eql([40, 46])
    expect((await ask('/api/sessions?match=OL')).body.sessions).to.eql(['old'])
    expect((await ask('/api/state?session=old')).body.session.id).to.equal('old')
    await eventually(() => pushed.run('old/first'))
  })

  it('notices work that starts in an old session', async () => {
    storeManySessions()
    const pushed = await (await startServer()).listen()
    storeRun('old/second', {status: 'running'})
    box.write({'.agents/results/old/.stamp': '\n'})
    await eventually(() => pushed.run('old/second'))
    expect(pushed.runs()[0].session).to.equal('old')
  })

  it('counts the runs of a large session that are not listed, and follows them', async () => {
    const usage = {inputTokens: 100, cachedTokens: 0, outputTokens: 0, costUsd: 0.01}
    storeRun('s/first', {status: 'failed', usage})
    fs.utimesSync(box.path('.agents/results/s/first.task.json'), minutesAgo(90), minutesAgo(90))
    for (let index = 1; index < 800; index++) storeRun(`s/next-${index}`, {usage})
    const {stdout} = await box.oma(['dashboard'])
    expect(stdout).to.include('s · 1 failed, 799 completed · 80.0k tokens · $8.00 · 200 of 800 runs listed')
    const pushed = await (await startServer()).listen()
    const session = () => pushed.messages().at(-1).data.sessions[0]
    await eventually(() => session().counts.completed === 799 && session().status === 'failed')
    fs.rmSync(box.path('.agents/results/s/first.run.json'))
    await eventually(() => session().runCount === 799)
    expect(session()).to.deep.include({status: 'completed', totals: ['79.9k tokens', '$7.99']})
  })

  it('finds a run at work among the oldest of a large, old session', async () => {
    storeRun('old/working', {status: 'running'})
    for (let index = 0; index < 250; index++) storeRun(`old/next-${index}`, {status: 'queued'})
    box.write({'.agents/results/old/.supervisor-test/reserve': ''})
    storeManySessions()
    const [first] = (await box.json(['dashboard'])).sessions
    expect([first.id, first.runCount, first.runs.length]).to.eql(['old', 252, 200])
    expect(first.runs.map(({task}) => task)).to.include('working')
    const pushed = await (await startServer()).listen()
    await eventually(() => pushed.run('old/working'))
  })
})
