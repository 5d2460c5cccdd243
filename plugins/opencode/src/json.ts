export type Fields = Record<string, unknown>

/** Empty for text that is no JSON object. */
export function parseFields(text: string): Fields {
  try {
    return fieldsOf(JSON.parse(text))
  } catch {
    return {}
  }
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Fields) : {}
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : ''
}

/**
 * JSON that is also one line of YAML, and in which opencode finds no `{env:…}` or `{file:…}`: it fills those in before
 * it parses a config.
 */
export function inertJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /\{(?=env:|file:)|[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}
