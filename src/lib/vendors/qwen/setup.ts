import {type Fields, fieldsOf} from '../../base/fields.js'
import {listOf, textOf} from '../common/json.js'
import {LOGGED_OUT, loggedInBy, readSettings, type Setup, UNKNOWN, withDotenv} from '../common/login.js'
import type {AuthState, Machine} from '../contract.js'

/** By auth type: the variable with the key, then those that qwen needs to choose the type by itself. */
const VARIABLES = new Map([
  ['openai', ['OPENAI_API_KEY', 'OPENAI_MODEL', 'OPENAI_BASE_URL']],
  ['gemini', ['GEMINI_API_KEY', 'GEMINI_MODEL']],
  ['vertex-ai', ['GOOGLE_API_KEY', 'GOOGLE_MODEL']],
  ['anthropic', ['ANTHROPIC_API_KEY', 'ANTHROPIC_MODEL', 'ANTHROPIC_BASE_URL']],
])

export const qwenSetup: Setup = {
  auth,
  state: ({env, home}) => ({
    folders: [env.QWEN_HOME || `${home}/.qwen`, ...(env.QWEN_RUNTIME_DIR ? [env.QWEN_RUNTIME_DIR] : [])],
    keyVariables: [...[...VARIABLES.values()].flatMap((names) => names.slice(0, 1)), 'DASHSCOPE_API_KEY'],
  }),
  mcpConfigs: ['.qwen/settings.json', '.mcp.json', `${process.env.QWEN_HOME || '~/.qwen'}/settings.json`].map(
    (path) => ({path, key: 'mcpServers'}),
  ),
}

/** `qwen auth status` exits 0 without a login, so only files and variables can tell. */
async function auth(machine: Machine): Promise<AuthState> {
  const folder = machine.env.QWEN_HOME || `${machine.home}/.qwen`
  const settings = await readSettings(machine, `${folder}/settings.json`, '.qwen/settings.json')
  const env: Fields = {
    ...fieldsOf(settings.env),
    ...withDotenv(machine, ['.qwen/.env', '.env', `${folder}/.env`, `${machine.home}/.env`]),
  }
  env.OPENAI_MODEL ||= env.QWEN_MODEL
  const {selectedType, apiKey} = fieldsOf(fieldsOf(settings.security).auth)
  const type = textOf(selectedType) || [...VARIABLES].find(([, names]) => names.every((name) => env[name]))?.[0]
  // That login has been discontinued, whatever tokens are left.
  if (type === 'qwen-oauth') return LOGGED_OUT
  if (!type) return UNKNOWN
  const keyVariable = keyVariableOfModel(settings, type) || VARIABLES.get(type.replace('-responses', ''))?.[0]
  // A key can also be in a `.env` file nearer to the workspace.
  return apiKey || (keyVariable && env[keyVariable]) ? loggedInBy('api-key') : UNKNOWN
}

function keyVariableOfModel(settings: Fields, type: string): string {
  const models = listOf(fieldsOf(settings.modelProviders)[type])
  return textOf((models.find(({id}) => id === fieldsOf(settings.model).name) ?? models[0])?.envKey)
}
