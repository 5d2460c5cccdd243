import {expect} from 'chai'
import {agentFile, box, useSandbox} from '../support/sandbox.js'

describe("an agent in another tool's folder", () => {
  useSandbox()

  it('is pointed out when it is asked for', async () => {
    box.write({'.gemini/agents/looker.md': agentFile('looker')})
    const {code, hint} = await box.json(['agent:show', 'looker'])
    expect([code, hint]).to.eql(['not_found', 'oma does not read .gemini/agents/looker.md. Copy it to .agents/agents.'])
  })
})
