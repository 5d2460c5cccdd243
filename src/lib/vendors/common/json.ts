import {type Fields, isFields} from '../../base/fields.js'

// Vendor output is read through these, so that a field of the wrong type counts as absent.

export function parseLine(line: string): Fields | undefined {
  if (!line.trimStart().startsWith('{')) return undefined
  try {
    return JSON.parse(line) as Fields
  } catch {
    return undefined
  }
}

export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isFields) : []
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : ''
}

export function countOf(value: unknown): number | null {
  return typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : null
}

const BRIEF_LENGTH = 2000

/** Text for a message or a detail. It is copied, since a slice would keep the whole of a huge line in memory. */
export function briefOf(value: unknown): string {
  const text = textOf(value).trim()
  return text.length > BRIEF_LENGTH ? structuredClone(`${text.slice(0, BRIEF_LENGTH)}…`) : text
}
