import type {Access} from '../vendors/contract.js'
import {TOOLS, type ToolName, toolKind} from '../vendors/tools.js'
import type {Definition} from './definition.js'

/** How other agent tools spell each of oma's, compared in lower case and without punctuation. */
export const OTHER_SPELLINGS: Record<ToolName, string[]> = {
  Read: ['read_file', 'read_many_files', 'view', 'NotebookRead'],
  Glob: ['LS', 'list', 'list_dir', 'list_directory', 'list_files', 'search_file', 'file_search'],
  Grep: [
    'grep_search',
    'search',
    'search_content',
    'search_files',
    'search_file_content',
    'codebase',
    'codebase_search',
  ],
  Edit: ['MultiEdit', 'replace', 'replace_in_file', 'edit_file', 'edit_files', 'apply_patch', 'patch'],
  Write: ['write_file', 'write_to_file', 'create_file'],
  NotebookEdit: [],
  Bash: [
    'shell',
    'run_shell_command',
    'execute_command',
    'exec_command',
    'run_commands',
    'run_in_terminal',
    'terminal',
  ],
  WebFetch: ['fetch'],
  WebSearch: ['google_web_search'],
  TodoWrite: ['TodoRead', 'write_todos', 'TaskCreate', 'TaskUpdate', 'TaskList', 'TaskGet'],
  Skill: ['use_skill', 'activate_skill'],
  Task: ['Agent', 'invoke_agent'],
}

const fold = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '')
const BY_SPELLING = new Map(
  Object.entries(OTHER_SPELLINGS).flatMap(([tool, others]) =>
    [tool, ...others].map((name) => [fold(name), tool] as const),
  ),
)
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

export function canonicalTool(written: string): string {
  const [, name = '', scope = ''] = /^([\w -]+)(\(.*\))?$/.exec(written) ?? []
  const tool = written.startsWith('mcp_') ? undefined : BY_SPELLING.get(fold(name))
  return tool ? tool + scope : written
}

export function isKnownTool(written: string): boolean {
  return written.startsWith('mcp__') || Object.hasOwn(TOOLS, withoutScope(canonicalTool(written)))
}

function withoutScope(tool: string): string {
  return tool.replace(/\(.*/s, '')
}

function canChangeThings(tool: string): boolean {
  const name = withoutScope(tool)
  return ['edit', 'shell'].includes(toolKind(name)) || ['Task', 'Skill'].includes(name) || name.startsWith('mcp__')
}

function ceilingOf(permissionMode: string | null): Access {
  const mode = fold(permissionMode ?? 'inherit')
  if (['plan', 'readonly'].includes(mode)) return 'read-only'
  return ['inherit', 'bypasspermissions', 'yolo', 'full'].includes(mode) ? 'full' : 'write'
}
