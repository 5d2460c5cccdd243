import {Client} from '@modelcontextprotocol/sdk/client/index.js'
import {StdioClientTransport} from '@modelcontextprotocol/sdk/client/stdio.js'
import {box, OMA} from './sandbox.js'

/** The SDK's client on the built `oma mcp`. */
export class McpClient {
  client = new Client({name: 'test', version: '1'})
  /** What the client could not read as protocol. */
  faults = []
  stderr = ''

  async connect(flags = [], {cwd = '.', env = {}} = {}) {
    const transport = new StdioClientTransport({
      command: process.execPath,
      args: [OMA, 'mcp', ...flags],
      cwd: box.path(cwd),
      env: {...box.env, ...env},
      stderr: 'pipe',
    })
    transport.stderr.on('data', (chunk) => {
      this.stderr += chunk
    })
    this.client.onerror = (error) => this.faults.push(error.message)
    await this.client.connect(transport)
    return this
  }

  /** The result's JSON, with `isError` and its length as `size`. */
  async call(name, input = {}, options = undefined) {
    const {content, isError = false} = await this.client.callTool({name, arguments: input}, undefined, options)
    return {...JSON.parse(content[0].text), isError, size: content[0].text.length}
  }
}
