import {expect} from 'chai'
import {storeRun} from '../dashboard/support.js'
import {holdClock, outlast, SECOND, setClock} from '../support/clock.js'
import {McpClient} from '../support/mcp-client.js'
import {useSandbox} from '../support/sandbox.js'

describe('the limits of oma mcp', () => {
  let mcp: McpClient
  beforeEach(() => {
    mcp = new McpClient()
  })
  afterEach(() => mcp.client.close())
  useSandbox()

  const waitForAnHour = () => mcp.call('output', {run: 's/api', wait_seconds: 3600})

  it('end a wait after 50 seconds by default', async () => {
    storeRun('s/api', {status: 'running'})
    holdClock()
    await mcp.connect()
    // The first call loads what the tools need, so that the wait has begun once a later call is answered.
    await mcp.call('output', {run: 's/api'})
    let hasEnded = false
    const waiting = waitForAnHour().finally(() => {
      hasEnded = true
    })
    await mcp.call('output', {run: 's/api'})
    await outlast(30 * SECOND)
    expect(hasEnded).to.equal(false)
    setClock(50 * SECOND)
    expect(await waiting).to.include({status: 'running', isError: false})
  })

  it('let no call wait with --max-wait 0', async () => {
    storeRun('s/api', {status: 'running'})
    await mcp.connect(['--max-wait', '0'])
    expect(await waitForAnHour()).to.include({status: 'running', isError: false})
  })

  it('give the 20 newest runs as the status of no target', async () => {
    const ids = Array.from({length: 21}, (_, index) => `s/task-${index}`)
    for (const [position, id] of ids.entries()) storeRun(id, {position})
    await mcp.connect()
    expect((await mcp.call('status')).runs.map(({id}) => id)).to.have.members(ids.slice(1))
  })

  it('put 16,000 characters on a page', async () => {
    storeRun('s/api', {answer: 'x'.repeat(16_001)})
    await mcp.connect()
    const {answer, nextOffset} = await mcp.call('output', {run: 's/api'})
    expect([answer.length, nextOffset]).to.eql([16_000, 16_000])
  })
})
