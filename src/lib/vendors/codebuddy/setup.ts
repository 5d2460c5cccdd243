import {fieldsOf} from '../../base/fields.js'
import {loggedInBy, readSettings, type Setup, UNKNOWN} from '../common/login.js'
import type {AuthState, Machine} from '../contract.js'

const USER_FOLDER = process.env.CODEBUDDY_CONFIG_DIR || '~/.codebuddy'
const LOGINS_FOLDER = `${process.platform === 'darwin' ? 'Library/Application Support' : '.local/share'}/CodeBuddyExtension`

export const codebuddySetup: Setup = {
  auth,
  state: ({env, home}) => ({
    folders: [env.CODEBUDDY_CONFIG_DIR || `${home}/.codebuddy`, `${home}/${LOGINS_FOLDER}`],
    keyVariables: ['CODEBUDDY_API_KEY', 'CODEBUDDY_AUTH_TOKEN'],
  }),
  mcpConfigs: [
    ...['.mcp.json', `${USER_FOLDER}/.mcp.json`].map((path) => ({path, key: 'mcpServers'})),
    {path: `${process.env.CODEBUDDY_CONFIG_DIR || '~'}/.codebuddy.json`, key: 'mcpServers', projectsKey: 'projects'},
  ],
}

/** It has no command that tells, and may keep a login in the system's keyring. */
async function auth(machine: Machine): Promise<AuthState> {
  const settings = await readSettings(
    machine,
    `${machine.env.CODEBUDDY_CONFIG_DIR || `${machine.home}/.codebuddy`}/settings.json`,
    '.codebuddy/settings.json',
    '.codebuddy/settings.local.json',
  )
  const env = {...machine.env, ...fieldsOf(settings.env)}
  if (env.CODEBUDDY_AUTH_TOKEN) return loggedInBy('token')
  if (settings.apiKeyHelper) return loggedInBy('key-helper')
  return env.CODEBUDDY_API_KEY ? loggedInBy('api-key') : UNKNOWN
}
