const LONE_SURROGATE = /\p{Surrogate}/gu
/** JSON leaves these as they are, while parsers of TOML or YAML refuse them or take them for a line end. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g

/** A string in double quotes that TOML and YAML both read back. */
export function quoted(text: string): string {
  const json = JSON.stringify(text.replace(LONE_SURROGATE, '\ufffd'))
  return json.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

export function tomlValue(value: string | number | boolean | readonly string[]): string {
  if (typeof value === 'object') return `[${value.map(quoted).join(',')}]`
  return typeof value === 'string' ? quoted(value) : String(value)
}
