import {expect} from 'chai'
import {box, eventually, useSandbox} from '../support/sandbox.js'
import {planJs, spawnJs, useScriptedVendor} from '../support/scripted.js'

const SERVE = `await new Promise((ok, fail) => require('net').createServer().on('error', fail).listen(env.PORT || 3000, '127.0.0.1', ok).unref())`

describe("a run's variables", () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => box.commitAll())

  it('give agents of several processes ten ports each, on which all can serve at once', async () => {
    const js = `${SERVE}; put('${box.notes}/up-' + process.pid, ''); await until('go'); return env.OMA_PORT`
    const runs = [1, 2, 3, 4].map(() => spawnJs(js, '--isolation', 'worktree'))
    await eventually(() => box.calls().filter(({pid}) => box.exists(`../notes/up-${pid}`)).length === 4)
    box.release('go')
    const ports = (await Promise.all(runs)).map(({answer}) => Number(answer)).sort((a, b) => a - b)
    expect(
      ports.slice(1).map((port, index) => port - ports[index] >= 10),
      String(ports),
    ).to.eql([true, true, true])
    const [{env, files}] = box.calls()
    expect(Object.values(files).join(), 'the system prompt').to.include(
      `Ports ${env.OMA_PORT} to ${Number(env.OMA_PORT) + 9}`,
    )
  })

  it("name the agent and the task, and add the config's and the task's own, for checks too", async () => {
    box.write({'.agents/oma-config.yaml': 'env: {FROM: config, KEPT: true}'})
    const env = {FROM: 'task', URL: 'http://localhost:$OMA_PORT/$' + '{OMA_TASK}', PRICE: '$$5 $UNSET', PORT: 3000}
    const {ok} = await planJs([{id: 'api', js: '', env, check: 'test "$URL" = "http://localhost:$OMA_PORT/api"'}])
    const [{env: seen}] = box.calls()
    expect(seen).to.include({OMA_AGENT: 'qa', OMA_TASK: 'api', FROM: 'task', KEPT: 'true', PRICE: '$5 ', PORT: '3000'})
    expect([ok, seen.URL]).to.eql([true, `http://localhost:${seen.OMA_PORT}/api`])
  })

  it('are there for the checks of a later merge', async () => {
    await planJs(
      [{js: `put('a.txt', 'a')`, env: {MODE: 'test'}, check: 'test "$MODE" = test -a -n "$OMA_PORT"'}],
      '--no-merge',
    )
    box.write({'b.txt': 'the checkout has moved'})
    expect((await box.json(['run:merge', 's'])).checks.map(({status}) => status)).to.eql(['pass', 'pass'])
  })

  it('refuse a name that is none, with its line', async () => {
    const {exit, error, hint} = await planJs([{js: '', env: {'MY-NAME': 'x'}}])
    expect([exit, `${error} ${hint}`]).to.satisfy(
      ([code, text]) => code === 2 && /tasks.yaml:1.*NAME: value/.test(text),
    )
  })

  it("leave out the queue's address and secret", async () => {
    const env = {OMA_QUEUE_URL: 'redis://:password@localhost', OMA_QUEUE_SECRET: 'secret'}
    const run = await box.json(['agent:spawn', 'qa', 'js ', '--check', 'test -z "$OMA_QUEUE_URL$OMA_QUEUE_SECRET"'], {
      env,
    })
    expect(run.status).to.equal('completed')
    expect(box.calls()[0].env).not.to.have.any.keys(Object.keys(env))
  })
})
