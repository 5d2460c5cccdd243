import {currentEnv, type Variables} from '../base/environment.js'
import {findSecrets, isSecretName} from './scanners/secrets.js'

const MASK = '********'
const MIN_LENGTH = 8

/** Hides what looks like a secret, the `known` ones, and those in oma's own environment. */
export function maskSecrets(text: string, known: Iterable<string> = []): string {
  let masked = ''
  let done = 0
  for (const {offset, value} of findSecrets(text).sort((a, b) => a.offset - b.offset)) {
    if (offset >= done) masked += text.slice(done, offset) + MASK
    done = Math.max(done, offset + value.length)
  }
  // Longest first, since one may be the start of another.
  const values = [...known, ...secretsInEnvironment()].sort((a, b) => b.length - a.length)
  return values.reduce((rest, value) => rest.replaceAll(value, MASK), masked + text.slice(done))
}

const secretsByEnvironment = new WeakMap<Variables, string[]>()

function secretsInEnvironment(): string[] {
  const env = currentEnv()
  const secrets =
    secretsByEnvironment.get(env) ??
    Object.entries(env).flatMap(([name, value = '']) =>
      isSecretName(name) && value.length >= MIN_LENGTH && !value.startsWith('/') ? [value] : [],
    )
  secretsByEnvironment.set(env, secrets)
  return secrets
}
