import {createHash} from 'node:crypto'
import {type Fields, isFields} from '../../base/fields.js'
import {resolveUserPath} from '../../base/paths.js'
import type {NativeAgents, PortableAgent} from '../contract.js'
import {quoted} from './quoting.js'
import {limitOf, type McpTool, nativeNames, noteOn, ruleOf, type ToolNames} from './tool-limit.js'

/** qwen's limit. It also keeps a file name in any script under 255 bytes. */
const MAX_NAME_LENGTH = 50
const HASH_LENGTH = 8

export const NAME_IN_ANY_SCRIPT = /^[\p{L}\p{N}][\p{L}\p{N}._-]*$/u

/** `moved` is where the user has told the vendor to keep its own folder. */
export function agentFolders(folder: string, moved: string | undefined): NativeAgents['folders'] {
  return {project: `${folder}/agents`, user: `${moved ? resolveUserPath(process.cwd(), moved) : folder}/agents`}
}

/** A name that the vendor would refuse becomes a slug. Its hash keeps `Code Reviewer` apart from `code-reviewer`. */
export function nativeName(name: string, valid: RegExp, reserved: readonly string[] = []): string {
  if (name.length <= MAX_NAME_LENGTH && valid.test(name) && !reserved.includes(name.toLowerCase())) return name
  const unaccented = name.normalize('NFKD').replace(/\p{M}/gu, '')
  const words = unaccented.toLowerCase().match(/[a-z\d]+/g) ?? ['agent']
  const stem = words.join('-').slice(0, MAX_NAME_LENGTH - HASH_LENGTH - 1)
  return `${stem.replace(/-$/, '')}-${createHash('sha256').update(name).digest('hex').slice(0, HASH_LENGTH)}`
}

/** The agent's tools in a vendor's spelling, or null for all. No vendor's agent file holds a tool to a scope. */
export function nativeTools(
  agent: PortableAgent,
  names: ToolNames,
  mcpName: (tool: McpTool) => string | undefined,
): {tools: string[] | null; notes: string[]} {
  const limit = limitOf(agent.tools, agent.readOnly)
  if (!limit) return {tools: null, notes: []}
  const whole = limit.tools.filter(({scope}) => !scope)
  const inexpressible = [
    ...limit.tools.filter(({name, scope}) => scope || names[name].length === 0).map(ruleOf),
    ...limit.mcp.filter((tool) => !mcpName(tool)).map(({rule}) => rule),
  ]
  return {
    tools: [...nativeNames(whole, names), ...limit.mcp.flatMap((tool) => mcpName(tool) ?? [])],
    notes: [...limit.notes, ...noteOn(inexpressible, 'Left out, since its agent files cannot express them')],
  }
}

export function markdownAgent(fields: Fields, body: string): string {
  const lines = Object.entries(fields).flatMap(([key, value]) =>
    value === null ? [] : `${key}: ${yamlValue(value)}\n`,
  )
  return `---\n${lines.join('')}---\n${body}\n`
}

function yamlValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(yamlValue).join(', ')}]`
  if (!isFields(value)) return typeof value === 'string' ? yamlString(value) : String(value)
  const entries = Object.entries(value).filter(([, entry]) => entry !== undefined)
  return `{${entries.map(([key, entry]) => `${yamlString(key)}: ${yamlValue(entry)}`).join(', ')}}`
}

/** claude ends the front matter at `---` even in the middle of a line. */
function yamlString(text: string): string {
  return quoted(text).replaceAll('---', '--\\u002d')
}

/**
 * gemini and qwen take `${word}` in an agent's prompt for a variable of theirs, and fail when they have none.
 * codebuddy fills it in from the environment, which would send a key to the model.
 */
export function withoutPlaceholders(prompt: string): {prompt: string; notes: string[]} {
  const spaced = prompt.replace(/\$\{(?=\w+(?:\}|:-))/g, '$& ')
  const note = 'A space was put after each "${" in the prompt that the vendor would take for a variable of its own.'
  return {prompt: spaced, notes: spaced === prompt ? [] : [note]}
}
