import {expect} from 'chai'
import {processTable} from '../../src/lib/process/table.js'
import {startServer} from '../dashboard/support.js'
import {killAtOnce, ownProcesses, spawnArgs} from '../landing/support.js'
import {McpClient} from '../support/mcp-client.js'
import {box, eventually, useSandbox} from '../support/sandbox.js'

const ancestry = (pid) => (pid > 1 ? [pid, ...ancestry(processTable.find(pid)?.parent)] : [])

/** Starts a run. The function that it gives kills the supervisor and its watcher, so that nobody ends the agent. */
async function startRun(childOptions = '{orphan: true}') {
  box.vendor('claude', `await print(lines('claude-success')[0]); await child(${childOptions}); await hang()`)
  const supervisor = box.oma(spawnArgs('')).child.pid
  await eventually(() => box.noted('children').length > 0)
  return () => {
    const aboveAgent = ancestry(box.calls()[0].pid)
    const isWatcher = ({pid, parent}) => parent === supervisor && !aboveAgent.includes(pid)
    return killAtOnce(ownProcesses().filter((found) => found.pid === supervisor || isWatcher(found)))
  }
}

function expectEndedBy(report) {
  expect(box.survivors(), "the agent's processes that live on").to.eql([])
  expect(report, 'the report').to.include('crashed')
}

describe('an agent whose supervisor and watcher were killed', () => {
  useSandbox()
  beforeEach(() => box.commitAll())

  for (const args of [
    ['agent:status', 's'],
    ['run:list'],
    ['run:list', 's', '--json'],
    ['run:wait', 's'],
    ['run:output', 's', '--json'],
    ['run:logs', 's'],
  ]) {
    it(`has ended when ${args.join(' ')} reports the crash`, async () => {
      const abandon = await startRun()
      await abandon()
      const {stdout, stderr} = await box.oma(args)
      expectEndedBy(stdout + stderr)
    })
  }

  it('has ended by the report even when its child ignores SIGTERM', async () => {
    const abandon = await startRun('{ignoreTerm: true}')
    await abandon()
    const running = box.oma(['agent:status', 's'])
    await eventually(() => running.soFar().includes('qa:'))
    expectEndedBy(running.soFar())
  })

  it('has ended when a run:wait that was already waiting reports the crash', async () => {
    const abandon = await startRun()
    const waiting = box.oma(['run:wait', 's'])
    await eventually(() => waiting.soFar())
    await abandon()
    const {stdout, stderr} = await waiting
    expectEndedBy(stdout + stderr)
  })

  it('has ended when the MCP status tool reports the crash', async () => {
    const [abandon, mcp] = await Promise.all([startRun(), new McpClient().connect()])
    try {
      await abandon()
      expectEndedBy((await mcp.call('status', {target: 's/qa'})).runs[0].status)
    } finally {
      await mcp.client.close()
    }
  })

  for (const [route, statusIn] of [
    ['/api/state', (body) => body.agents[0].status],
    ['/api/run?id=s/qa', (body) => body.status],
  ]) {
    it(`has ended when the web dashboard's ${route} reports the crash`, async () => {
      const abandon = await startRun()
      const {ask} = await startServer()
      await abandon()
      const report = await eventually(async () => {
        const status = statusIn((await ask(route)).body)
        return status !== 'running' && status
      })
      expectEndedBy(report)
    })
  }
})
