import type {AuthState, Machine} from 'oma/plugin'
import {fieldsOf, parseFields} from './json.js'

const KEY_VARIABLES = [
  'OPENCODE_API_KEY',
  'ANTHROPIC_API_KEY',
  'OPENAI_API_KEY',
  'OPENROUTER_API_KEY',
  'GEMINI_API_KEY',
  'GOOGLE_GENERATIVE_AI_API_KEY',
]

/** Never "unauthenticated": a key can be in any config file, and some models need none. */
export function auth({env, home, read}: Machine): AuthState {
  const store = parseFields(read(`${env.XDG_DATA_HOME || `${home}/.local/share`}/opencode/auth.json`) ?? '')
  const logins = Object.values(store).map((login) => fieldsOf(login).type)
  if (logins.includes('oauth')) return {status: 'authenticated', method: 'oauth'}
  const hasKey = logins.includes('api') || logins.includes('wellknown') || KEY_VARIABLES.some((name) => env[name])
  return hasKey ? {status: 'authenticated', method: 'api-key'} : {status: 'unknown', method: null}
}
