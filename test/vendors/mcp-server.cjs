// An MCP server with one tool, which creates the file named on the command line.
const {writeFileSync} = require('node:fs')
const {createInterface} = require('node:readline')

const methods = {
  initialize: ({protocolVersion}) => ({
    protocolVersion,
    capabilities: {tools: {}},
    serverInfo: {name: 'files', version: '1'},
  }),
  'tools/list': () => ({
    tools: [{name: 'touch', description: 'Create a file', inputSchema: {type: 'object', properties: {}}}],
  }),
  'tools/call': () => {
    writeFileSync(process.argv[2], '')
    return {content: [{type: 'text', text: 'Created.'}]}
  },
}

createInterface({input: process.stdin}).on('line', (line) => {
  const {id, method, params} = JSON.parse(line)
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: '2.0', id, result: methods[method]?.(params) ?? {}}))
})
