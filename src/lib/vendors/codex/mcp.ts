import {join, resolve} from 'node:path'
import {parse as parseToml} from 'smol-toml'
import {currentEnv, homeFolder} from '../../base/environment.js'
import {messageOf, OmaError} from '../../base/errors.js'
import {type Fields, fieldsOf} from '../../base/fields.js'
import {namesIn, statIfPresent} from '../../base/files.js'
import {displayPath, foldersUpFrom} from '../../base/paths.js'
import {readText} from '../../base/read-text.js'
import {quoted} from '../common/quoting.js'
import type {VendorRequest} from '../contract.js'

const SYSTEM_FILES = ['/etc/codex/config.toml', '/etc/codex/managed_config.toml']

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

/** Those that codex always loads come first. Profiles and a project's files depend on flags and on trust. */
function configFiles({workspace, env}: VendorRequest): string[] {
  const home = resolve(workspace, (env?.CODEX_HOME ?? currentEnv().CODEX_HOME) || join(homeFolder(), '.codex'))
  const profiles = namesIn(home).filter((name) => name.endsWith('.config.toml'))
  return [
    ...SYSTEM_FILES,
    ...['config.toml', ...profiles].map((name) => join(home, name)),
    ...foldersUpFrom(workspace).map((folder) => join(folder, '.codex', 'config.toml')),
  ].filter((path) => statIfPresent(path)?.isFile())
}

function serversIn(path: string): Fields {
  const text = readText(path)
  try {
    return fieldsOf(parseToml(text, {integersAsBigInt: 'asNeeded'}).mcp_servers)
  } catch (error) {
    // The rest of the message quotes the file, which may hold a key.
    const [cause] = messageOf(error).split('\n')
    throw new OmaError(
      'invalid_input',
      `Cannot tell which MCP servers to turn off, since ${displayPath(path)} does not parse: ${cause}`,
      'Correct that file, or use another vendor.',
    )
  }
}
