import {TOOLS, type ToolName} from '../vendors/tools.js'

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

export function canonicalTool(written: string): string {
  // Copilot puts a group in front, as in `edit/editFiles`.
  const [, name = '', scope = ''] = /^(?:(?:read|search|edit|execute|web)\/)?([\w -]+)(\(.*\))?$/.exec(written) ?? []
  const tool = written.startsWith('mcp_') ? undefined : BY_SPELLING.get(fold(name))
  return tool ? tool + scope : written
}

export function isKnownTool(written: string): boolean {
  return written.startsWith('mcp__') || Object.hasOwn(TOOLS, withoutScope(canonicalTool(written)))
}

export function withoutScope(tool: string): string {
  return tool.replace(/\(.*/s, '')
}
