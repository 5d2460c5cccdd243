import {stringify} from 'yaml'
import {foldField, layoutOf} from './front-matter.js'

/** A key that is absent stays as it is; null removes it. */
export interface DefinitionChanges {
  name?: string
  description?: string
  tools?: string[] | null
  model?: string | null
  permissionMode?: string | null
  skills?: string[] | null
  vendor?: string | null
  prompt?: string
}

export const EMPTY_DEFINITION = '---\n---\n'

/** Replaces only the lines of the changed keys, so comments, other keys and lines that are not valid YAML all stay. */
export function rewriteDefinition(text: string, {prompt, ...fields}: DefinitionChanges): string {
  let current = text
  for (const [key, value] of Object.entries(fields)) if (value !== undefined) current = withField(current, key, value)
  if (prompt === undefined) return current
  const {lines, close} = layoutOf(current)
  return [...lines.slice(0, close + 1), prompt.trim(), ''].join('\n')
}

function withField(text: string, key: string, value: string | string[] | null): string {
  const {lines, close, entries} = layoutOf(text)
  const spellings = key === 'tools' ? ['tools', 'tool', 'allowedtools'] : [foldField(key)]
  const {from, to} = entries.find((entry) => spellings.includes(entry.key)) ?? {from: close, to: close}
  const old = lines.slice(from, to)
  const comments = key === 'description' ? [] : old.filter((line) => /^\s*#/.test(line))
  const [, trailing = ''] = (key === 'description' ? /\S(\s{2,}# [^"']*)$/ : /\S(\s+#[^"']*)$/).exec(old[0] ?? '') ?? []
  const written = value === null ? trailing.trim() : `${key}: ${scalarOf(value)}${trailing}`
  return lines.toSpliced(from, to - from, ...(written ? [written] : []), ...comments).join('\n')
}

/** Always one line, and quoted whenever a lenient reader could take it otherwise. */
function scalarOf(value: string | string[]): string {
  if (Array.isArray(value)) return value.length > 0 ? scalarOf(value.join(', ')) : '[]'
  const isPlain = !value.includes('\n') && stringify(value, {lineWidth: 0}) === `${value}\n`
  return isPlain ? value : JSON.stringify(value)
}
