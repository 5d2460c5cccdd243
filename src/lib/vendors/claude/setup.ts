import {fieldsOf} from '../../base/fields.js'
import {parseLine, textOf} from '../common/json.js'
import {LOGGED_OUT, loggedInBy, readSettings, type Setup, UNKNOWN} from '../common/login.js'
import type {AuthState, Machine} from '../contract.js'

const CLOUDS = ['BEDROCK', 'MANTLE', 'VERTEX', 'FOUNDRY', 'ANTHROPIC_AWS', 'ANTHROPIC_GOOGLE_CLOUD']
const METHODS = new Map([
  ['claude.ai', 'oauth'],
  ['oauth_token', 'token'],
  ['api_key', 'api-key'],
  ['api_key_helper', 'key-helper'],
  ['third_party', 'cloud'],
])

export const claudeSetup: Setup = {
  auth,
  state: ({env, home}) => ({
    folders: [env.CLAUDE_CONFIG_DIR || `${home}/.claude`],
    files: env.CLAUDE_CONFIG_DIR ? [] : [`${home}/.claude.json`],
    keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_CUSTOM_HEADERS', 'CLAUDE_CODE_OAUTH_TOKEN'],
  }),
  mcpConfigs: [
    {path: '.mcp.json', key: 'mcpServers'},
    {path: `${process.env.CLAUDE_CONFIG_DIR || '~'}/.claude.json`, key: 'mcpServers', projectsKey: 'projects'},
  ],
}

/** Files first: the program takes longer than all the rest of `doctor`, and is not shown the project's settings. */
async function auth(machine: Machine): Promise<AuthState> {
  const folder = machine.env.CLAUDE_CONFIG_DIR || `${machine.home}/.claude`
  const settings = await readSettings(
    machine,
    `${folder}/settings.json`,
    '.claude/settings.json',
    '.claude/settings.local.json',
  )
  const env = {...machine.env, ...fieldsOf(settings.env)}
  // Whether the cloud's own credentials are there, only a request would show.
  if (CLOUDS.some((cloud) => /^(1|true|yes|on)$/i.test(String(env[`CLAUDE_CODE_USE_${cloud}`]))))
    return {...UNKNOWN, method: 'cloud'}
  if (env.ANTHROPIC_AUTH_TOKEN) return loggedInBy('token')
  if (env.ANTHROPIC_API_KEY) return loggedInBy('api-key')
  if (settings.apiKeyHelper) return loggedInBy('key-helper')
  if (env.CLAUDE_CODE_OAUTH_TOKEN) return loggedInBy('token')
  const login = fieldsOf((await readSettings(machine, `${folder}/.credentials.json`)).claudeAiOauth)
  if (login.accessToken && login.refreshToken) return loggedInBy('oauth')

  const answer = parseLine((await machine.run(['auth', 'status']))?.stdout ?? '')
  if (answer?.loggedIn === true) return loggedInBy(METHODS.get(textOf(answer.authMethod)) ?? 'other')
  // A gateway's key can be in a header, which the program sends but does not count as a login.
  return answer?.loggedIn === false && !env.ANTHROPIC_CUSTOM_HEADERS ? LOGGED_OUT : UNKNOWN
}
