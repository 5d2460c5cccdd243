import {isFields} from '../../base/fields.js'

const LONE_SURROGATE = /\p{Surrogate}/gu
/** JSON leaves these as they are, while parsers of TOML or YAML refuse them or take them for a line end. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g

/** A string in double quotes that TOML and YAML both read back. */
export function quoted(text: string): string {
  const json = JSON.stringify(text.replace(LONE_SURROGATE, '\ufffd'))
  return json.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** On one line. A key without a value is left out. */
export function tomlValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(tomlValue).join(',')}]`
  if (!isFields(value)) return typeof value === 'string' ? quoted(value) : String(value)
  const entries = Object.entries(value).filter(([, entry]) => entry !== undefined)
  return `{${entries.map(([key, entry]) => `${quoted(key)}=${tomlValue(entry)}`).join(',')}}`
}
