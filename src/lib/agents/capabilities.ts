import type {Access} from '../vendors/contract.js'
import {TOOLS, toolKind} from '../vendors/tools.js'
import type {Definition} from './definition.js'
import {foldField} from './front-matter.js'
import {canonicalTool, withoutScope} from './tool-spellings.js'

/** They come with the shell, and alone they do nothing. */
const SHELL_COMPANIONS = /^(BashOutput|KillBash|KillShell)$/

export interface Capabilities {
  /** In oma's spelling. A name that oma does not know stays as written. */
  tools: string[] | null
  /** The most that `permissionMode` allows. */
  ceiling: Access
  /** True when none of the tools can change anything. */
  onlyReads: boolean
}

export function capabilitiesOf({tools, disallowedTools, permissionMode}: Definition): Capabilities {
  const listed = tools && [...new Set(tools.filter((tool) => !SHELL_COMPANIONS.test(tool)).map(canonicalTool))]
  // A ban on a part of a tool takes the whole tool, since vendors cannot all subtract.
  const banned = new Set(disallowedTools.map((tool) => withoutScope(canonicalTool(tool))))
  const isBanned = (tool: string): boolean =>
    [...banned].some((ban) => ban === withoutScope(tool) || tool.startsWith(`${ban}__`))
  const allowed = banned.size > 0 ? (listed ?? Object.keys(TOOLS)).filter((tool) => !isBanned(tool)) : listed
  return {
    tools: allowed,
    ceiling: ceilingOf(permissionMode),
    onlyReads: allowed !== null && !allowed.some(canChangeThings),
  }
}

function canChangeThings(tool: string): boolean {
  const name = withoutScope(tool)
  return ['edit', 'shell'].includes(toolKind(name)) || ['Task', 'Skill'].includes(name) || name.startsWith('mcp__')
}

function ceilingOf(permissionMode: string | null): Access {
  const mode = foldField(permissionMode ?? 'inherit')
  if (['plan', 'readonly'].includes(mode)) return 'read-only'
  return ['inherit', 'bypasspermissions', 'yolo', 'full'].includes(mode) ? 'full' : 'write'
}
