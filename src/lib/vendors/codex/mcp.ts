import {type Fields, fieldsOf} from '../../base/fields.js'
import {quoted} from '../common/quoting.js'
import type {VendorRequest} from '../contract.js'
import {configFiles, configIn} from './config-files.js'

/**
 * The setting that turns off every MCP server but the `allowed` ones. Their tools run outside the sandbox, and codex
 * has no switch for all of them, so each is named.
 */
export function withoutMcpServers(request: VendorRequest, allowed: string[]): string[] {
  const transports = new Map<string, string>()
  for (const [name, server] of configFiles(request).flatMap((path) => Object.entries(serversIn(path)))) {
    if (!allowed.includes(name) && !transports.has(name))
      transports.set(name, 'url' in fieldsOf(server) ? 'url' : 'command')
  }
  // codex refuses a server with no transport, which is what it would see if it skips the file that defines it.
  const entries = [...transports].map(([name, transport]) => `${quoted(name)}={enabled=false,${transport}=""}`)
  return entries.length > 0 ? [`mcp_servers={${entries.join(',')}}`] : []
}

function serversIn(path: string): Fields {
  return fieldsOf(configIn(path, 'which MCP servers to turn off').mcp_servers)
}
