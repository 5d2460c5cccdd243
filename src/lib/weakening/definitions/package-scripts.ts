import {type Fields, isFields} from '../../base/fields.js'
import {escapeRegExp} from '../../base/text.js'

export const MANIFEST = /(?:^|\/)(?:package|composer|deno)\.json$/

/** The keys under which test runners and linters keep their settings. */
const TOOL_KEYS = ['jest', 'mocha', 'ava', 'vitest', 'tap', 'c8', 'nyc', 'wireit', 'eslintConfig', 'eslintIgnore', 'xo']
/** A script that can only fail, such as the one that `npm init` writes, is a blank to be filled in. */
const PLACEHOLDER = /^\s*echo\b[^&;|]*(?:&&|;)\s*exit 1\s*$/

/** The scripts that these words name, also by a pattern such as `test:*`, with their `pre` and `post` scripts. */
export function scriptsFor(manifest: string, words: Set<string>): Record<string, string> {
  const all = scriptsIn(parse(manifest))
  const patterns = [...words]
    .filter((word) => /^\w.*\*/.test(word))
    .map((word) => new RegExp(`^${word.split(/\*+/).map(escapeRegExp).join('.*')}$`))
  const isNamed = (name: string): boolean =>
    typeof all[name] === 'string' &&
    !PLACEHOLDER.test(all[name]) &&
    (words.has(name) || patterns.some((pattern) => pattern.test(name)))
  const chosen = Object.entries(all).filter(([name]) => isNamed(name) || isNamed(name.replace(/^(?:pre|post)/, '')))
  return Object.fromEntries(chosen.map(([name, script]) => [name, String(script)]))
}

export interface ManifestChange {
  /** Such as `the script "test"`. */
  parts: string[]
  /** Those parts alone. */
  before: string
  after: string
  /** The new manifest with those parts as they were. Dependencies and all else stay. */
  restored: string
}

export function manifestChange(before: string, after: string, words: Set<string>): ManifestChange | undefined {
  const [old, now] = [parse(before), parse(after)]
  const named = Object.keys(scriptsFor(before, words))
  const names = [...new Set(named.flatMap((name) => [name, `pre${name}`, `post${name}`]))]
  const differing = (keys: string[], one: Fields, other: Fields): string[] =>
    keys.filter((key) => JSON.stringify(one[key]) !== JSON.stringify(other[key]))
  const scripts = differing(names, scriptsIn(old), scriptsIn(now))
  const tools = named.length > 0 || TOOL_KEYS.some((key) => words.has(key)) ? differing(TOOL_KEYS, old, now) : []
  if (scripts.length + tools.length === 0) return undefined
  const pick = (keys: string[], from: Fields): Fields => Object.fromEntries(keys.map((key) => [key, from[key]]))
  const partsOf = (manifest: Fields): string =>
    [...scripts.map((name) => scriptsIn(manifest)[name]), ...tools.map((key) => JSON.stringify(manifest[key]))].join(
      '\n',
    )
  const restored = {
    ...now,
    ...pick(tools, old),
    [scriptsKey(old)]: {...scriptsIn(now), ...pick(scripts, scriptsIn(old))},
  }
  return {
    parts: [...scripts.map((name) => `the script "${name}"`), ...tools.map((key) => `the key "${key}"`)],
    before: partsOf(old),
    after: partsOf(now),
    restored: `${JSON.stringify(restored, null, /^[ \t]+/m.exec(after)?.[0])}\n`,
  }
}

function scriptsKey(manifest: Fields): string {
  return 'tasks' in manifest && !('scripts' in manifest) ? 'tasks' : 'scripts'
}

function scriptsIn(manifest: Fields): Fields {
  const scripts = manifest[scriptsKey(manifest)]
  return isFields(scripts) ? scripts : {}
}

function parse(text: string): Fields {
  try {
    const value: unknown = JSON.parse(text)
    return isFields(value) ? value : {}
  } catch {
    // No package manager runs a script of such a file.
    return {}
  }
}
