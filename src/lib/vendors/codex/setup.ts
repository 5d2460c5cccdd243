import {parse as parseToml} from 'smol-toml'
import {type Fields, fieldsOf} from '../../base/fields.js'
import {textOf} from '../common/json.js'
import {LOGGED_OUT, loggedInBy, readSettings, type Setup, UNKNOWN, withDotenv} from '../common/login.js'
import type {AuthState, Machine} from '../contract.js'

export const codexSetup: Setup = {
  auth,
  state: ({env, home}) => ({
    folders: [env.CODEX_HOME || `${home}/.codex`, ...(env.CODEX_SQLITE_HOME ? [env.CODEX_SQLITE_HOME] : [])],
    keyVariables: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  }),
  hasOwnSandbox: true,
  mcpConfigs: ['.codex', process.env.CODEX_HOME || '~/.codex'].map((folder) => ({
    path: `${folder}/config.toml`,
    key: 'mcp_servers',
  })),
}

/** `codex login status` comes last, since it knows neither keys in the environment nor other providers. */
async function auth(machine: Machine): Promise<AuthState> {
  const folder = machine.env.CODEX_HOME || `${machine.home}/.codex`
  const env = withDotenv(machine, [`${folder}/.env`])
  // codex takes none of its own variables from that file.
  const isSet = (name: string): boolean => Boolean((name.startsWith('CODEX_') ? machine.env : env)[name])
  const config = parseConfig(machine.read(`${folder}/config.toml`))
  if (!config) return UNKNOWN
  const providerName = textOf(config.model_provider) || 'openai'
  const provider = fieldsOf(fieldsOf(config.model_providers)[providerName])
  if (provider.env_key) return isSet(textOf(provider.env_key)) ? loggedInBy('api-key') : LOGGED_OUT
  if (provider.experimental_bearer_token) return loggedInBy('token')
  // A local model needs no login, and a cloud's credentials are out of sight.
  if (providerName !== 'openai' && !provider.requires_openai_auth) return UNKNOWN

  if (isSet('CODEX_API_KEY')) return loggedInBy('api-key')
  const stored = await readSettings(machine, `${folder}/auth.json`)
  if (fieldsOf(stored.tokens).access_token) return loggedInBy('oauth')
  if (stored.OPENAI_API_KEY) return loggedInBy('api-key')

  const answer = await machine.run(['login', 'status'])
  const said = `${answer?.stdout}${answer?.stderr}`
  if (said.includes('Not logged in')) return LOGGED_OUT
  if (answer?.exitCode !== 0) return UNKNOWN
  if (said.includes('ChatGPT')) return loggedInBy('oauth')
  return said.includes('API key') ? loggedInBy('api-key') : UNKNOWN
}

function parseConfig(text = ''): Fields | undefined {
  try {
    return parseToml(text, {integersAsBigInt: 'asNeeded'})
  } catch {
    return undefined
  }
}
