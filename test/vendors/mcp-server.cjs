// An MCP server whose tool creates the file named on the command line. More arguments are more tools, which add their name to it.
const {writeFileSync} = require('node:fs')
const {createInterface} = require('node:readline')

const methods = {
  initialize: ({protocolVersion}) => ({
    protocolVersion,
    capabilities: {tools: {}},
    serverInfo: {name: 'files', version: '1'},
  }),
  'tools/list': () => ({
    tools: ['touch', ...process.argv.slice(3)].map((name) => ({
      name,
      description: 'Create a file',
      inputSchema: {type: 'object', properties: {}},
    })),
  }),
  'tools/call': ({name}) => {
    writeFileSync(name === 'touch' ? process.argv[2] : `${process.argv[2]}.${name}`, '')
    return {content: [{type: 'text', text: 'Created.'}]}
  },
}

createInterface({input: process.stdin}).on('line', (line) => {
  const {id, method, params} = JSON.parse(line)
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: '2.0', id, result: methods[method]?.(params) ?? {}}))
})
