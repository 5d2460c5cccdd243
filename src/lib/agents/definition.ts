import {distance} from 'fastest-levenshtein'
import {fieldsOf} from '../base/fields.js'
import {slugOf} from '../base/slug.js'
import {TOOLS} from '../vendors/tools.js'
import {DefinitionError, type Field, layoutOf, readFields} from './front-matter.js'
import {isKnownTool} from './tool-spellings.js'

export const SCOPES = ['cli', 'project', 'user', 'plugin', 'built-in'] as const
export type Scope = (typeof SCOPES)[number]

/** Leaves room for a number behind it in a task id. */
const MAX_NAME_BYTES = 100

export interface Definition {
  name: string
  description: string
  /** The system prompt. */
  prompt: string
  /** As written. Null allows all tools; an empty list allows none. */
  tools: string[] | null
  disallowedTools: string[]
  /** As written, so it can be `inherit`. */
  model: string | null
  permissionMode: string | null
  skills: string[]
  vendor: string | null
}

export interface Agent extends Definition {
  scope: Scope
  /** Null for one given with `--agents`. */
  path: string | null
}

/** Reads a Markdown definition. `fileName` is the name of an agent that gives none. Throws `DefinitionError`. */
export function parseDefinition(text: string, fileName: string): Definition {
  const layout = layoutOf(text)
  return definitionOf(readFields(layout), layout.lines.slice(layout.close + 1).join('\n'), fileName)
}

export function definitionOf(fields: Map<string, Field>, prompt: string, defaultName: string): Definition {
  const name = textOf(fields, 'name') ?? defaultName
  if (!slugOf(name) || /[/\\\p{Cc}]|\.\./u.test(name) || Buffer.byteLength(name) > MAX_NAME_BYTES) {
    const rule = `Use up to ${MAX_NAME_BYTES} bytes with a letter or digit, and no slash or "..".`
    throw new DefinitionError(fields.get('name')?.line ?? 1, `"${name}" cannot be the name of an agent. ${rule}`)
  }
  const {allowed, denied} = toolsOf(fields)
  return {
    name,
    description: textOf(fields, 'description') ?? '',
    prompt: prompt.trim(),
    tools: allowed,
    disallowedTools: [...denied, ...bannedTools(fields)],
    model: textOf(fields, 'model'),
    permissionMode: permissionModeOf(fields),
    skills: listOf(fields.get('skills'), 'skills'),
    vendor: textOf(fields, 'vendor'),
  }
}

/** Splits at commas, or without any at spaces, but never inside the brackets of `Bash(git diff:*)`. */
export function splitNames(text: string): string[] {
  const hasCommas = /[,，、]/.test(text.replace(/\([^()]*\)/g, ''))
  const names = text.match(hasCommas ? /(?:\([^()]*\)|[^,，、])+/g : /(?:\([^()]*\)|\S)+/g) ?? []
  return names.map((name) => name.replace(/^[\s["'`]+/, '').replace(/(?<![\s\]"'`])[\s\]"'`]+$/, '')).filter(Boolean)
}

function textOf(fields: Map<string, Field>, key: string): string | null {
  const {value, line} = fields.get(key) ?? {value: null, line: 1}
  // Some tools take a list of models to try in turn.
  const single = key === 'model' && Array.isArray(value) ? value[0] : value
  if (single === null || single === undefined) return null
  if (typeof single === 'object') throw new DefinitionError(line, `"${key}" must be text. Put it in quotes.`)
  return String(single).trim() || null
}

function listOf(field: Field | undefined, key: string): string[] {
  if (field?.value === null || field?.value === undefined) return []
  const items = [field.value]
    .flat()
    .filter((item) => item !== null)
    .map((item) => (item as {name?: unknown}).name ?? item)
  if (items.some((item) => typeof item === 'object')) {
    throw new DefinitionError(field.line, `"${key}" must be a list of names, such as "a, b".`)
  }
  return [...new Set(items.flatMap((item) => splitNames(Array.isArray(field.value) ? `${item},` : String(item))))]
}

function toolsOf(fields: Map<string, Field>): {allowed: string[] | null; denied: string[]} {
  const field = fields.get('tools') ?? fields.get('allowedtools') ?? fields.get('tool')
  if (!field) {
    refuseMisspeltTools(fields)
    return {allowed: null, denied: []}
  }
  const {value} = field
  const switches = Object.entries(fieldsOf(value))
  if (switches.length > 0 && switches.every(([, isOn]) => typeof isOn === 'boolean')) {
    // OpenCode's form, in which a tool that is not named stays on.
    return {allowed: null, denied: switches.filter(([, isOn]) => !isOn).map(([tool]) => tool)}
  }
  const [, exceptions] =
    /^(?:all|\*)[\w ]*?[ (]+(?:except|but|excluding)(?: for)?:? (.*?)\)?$/is.exec(String(value)) ?? []
  if (exceptions) return {allowed: null, denied: splitNames(exceptions.replace(/,? and /g, ', '))}
  const names = listOf(field, 'tools')
  const meansAll = /^(\*|all( ?tools)?|inherit)$/i
  if (names.some((name) => meansAll.test(name)) || meansAll.test(names.join(' '))) return {allowed: null, denied: []}
  return {allowed: names.filter((name) => !/^none$/i.test(name)), denied: []}
}

/** With those of OpenCode's `permission: {edit: deny}`. A misspelt ban would leave its tool on. */
function bannedTools(fields: Map<string, Field>): string[] {
  const field = fields.get('disallowedtools')
  const written = listOf(field, 'disallowedTools')
  for (const tool of written.filter((name) => !isKnownTool(name))) {
    const meant = Object.keys(TOOLS).find((known) => distance(known.toLowerCase(), tool.toLowerCase()) <= 2)
    if (meant)
      throw new DefinitionError(field?.line ?? 1, `Unknown tool "${tool}" in disallowedTools. Did you mean "${meant}"?`)
  }
  const denied = Object.entries(Object(fields.get('permission')?.value)).filter(([, rule]) => rule === 'deny')
  return [...written, ...denied.flatMap(([tool]) => (tool === 'edit' ? ['Edit', 'Write', 'NotebookEdit'] : tool))]
}

/** Cursor's `readonly: true` is the plan mode. A misspelt one would let the agent write. */
function permissionModeOf(fields: Map<string, Field>): string | null {
  if (fields.get('readonly')?.value === true) return 'plan'
  const mode = textOf(fields, 'permissionmode')
  if (mode && [1, 2].includes(distance(mode.toLowerCase(), 'plan'))) {
    throw new DefinitionError(
      fields.get('permissionmode')?.line ?? 1,
      `Unknown permissionMode "${mode}". Did you mean "plan"?`,
    )
  }
  return mode
}

/** Other unknown keys are harmless, but this one would give the agent every tool. */
function refuseMisspeltTools(fields: Map<string, Field>): void {
  for (const [key, {line}] of fields) {
    const isSlip = distance(key, 'tools') <= 1 || [...key].sort().join('') === 'loost'
    if (isSlip) throw new DefinitionError(line, `Unknown key "${key}". Did you mean "tools"?`)
  }
}

/** An agent that oma itself puts together. */
export function bareAgent(facts: Pick<Agent, 'name' | 'prompt' | 'tools'> & Partial<Agent>): Agent {
  return {...definitionOf(new Map(), '', facts.name), ...facts, scope: 'cli', path: null}
}
