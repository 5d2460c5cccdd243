import {TOOLS, type ToolName} from '../vendors/tools.js'

/** How other agent tools spell each of oma's, compared in lower case and without punctuation. */
export const OTHER_SPELLINGS: Record<ToolName, string[]> = {
  Read: ['read_file', 'read_many_files', 'view', 'NotebookRead'],
  Glob: ['LS', 'list', 'list_dir', 'list_directory', 'list_files', 'search_file', 'file_search'],
  Grep: [
    'grep_search',
    'search',
    'text_search',
    'search_content',
    'search_files',
    'search_file_content',
    'codebase',
    'codebase_search',
  ],
  Edit: ['MultiEdit', 'replace', 'replace_in_file', 'edit_file', 'edit_files', 'apply_patch', 'patch'],
  Write: ['write_file', 'write_to_file', 'create_file'],
  NotebookEdit: ['edit_notebook'],
  Bash: [
    'shell',
    'run_shell_command',
    'execute_command',
    'exec_command',
    'run_commands',
    'run_in_terminal',
    'terminal',
    'terminal_command',
    'execute',
    'powershell',
  ],
  WebFetch: ['fetch'],
  WebSearch: ['google_web_search'],
  TodoWrite: ['TodoRead', 'todo', 'todos', 'write_todos', 'TaskCreate', 'TaskUpdate', 'TaskList', 'TaskGet'],
  Skill: ['use_skill', 'activate_skill'],
  Task: ['Agent', 'invoke_agent', 'custom-agent', 'run_subagent'],
}

const fold = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '')
const BY_SPELLING = new Map(
  Object.entries(OTHER_SPELLINGS).flatMap(([tool, others]) =>
    [tool, ...others].map((name) => [fold(name), tool] as const),
  ),
)

/** Copilot's names for what takes more than one of oma's tools. Letter case counts, since `Edit` is one tool. */
const TOOL_SETS: Record<string, ToolName[]> = {
  edit: ['Edit', 'Write', 'NotebookEdit'],
  editFiles: ['Edit', 'Write'],
  search: ['Grep', 'Glob'],
  codebase: ['Read', 'Grep', 'Glob'],
  web: ['WebFetch', 'WebSearch'],
}
/** Copilot puts a set in front of a tool, as in `edit/editFiles`, and in the same way an MCP server. */
const IN_TOOL_SET = /^(read|search|edit|execute|web|agent|vscode|browser|runCommands|runTasks|runNotebooks)\/(.+)$/

export function canonicalTool(written: string): string {
  const [, name = '', scope = ''] = /^([\w -]+)(\(.*\))?$/s.exec(withoutToolSet(written)) ?? []
  const tool = written.startsWith('mcp_') ? undefined : BY_SPELLING.get(fold(name))
  return tool ? tool + scope : (mcpToolOf(written) ?? written)
}

/** A list in oma's spelling. A name that oma does not know stays as written. */
export function canonicalTools(written: string[]): string[] {
  // qwen has an `edit` too, which is one tool. Its lists have names such as `read_file`.
  const isQwens = written.some((name) => /^(read_file|write_file|grep_search|run_shell_command)\b/.test(name))
  const setOf = (name: string): string[] | undefined =>
    !isQwens && Object.hasOwn(TOOL_SETS, name) ? TOOL_SETS[name] : undefined
  return [...new Set(written.flatMap((name) => setOf(withoutToolSet(name)) ?? canonicalTool(name)))]
}

function withoutToolSet(written: string): string {
  const [, set = '', tool = written] = IN_TOOL_SET.exec(written) ?? []
  return tool === '*' ? set : tool
}

/** gemini writes `mcp_server_tool`, and Copilot `server/tool`. An editor's extension has a dot in front of the slash. */
function mcpToolOf(written: string): string | undefined {
  if (written.startsWith('mcp__')) return written.replace(/\(\*?\)$/, '')
  if (IN_TOOL_SET.test(written)) return undefined
  const [, server, tool] =
    /^mcp_([^_]+)(?:_(.+))?$/.exec(written) ?? /^([\w-]+|[\w.-]+(?=\/\*$))\/([\w*-]+)$/.exec(written) ?? []
  return server && ['mcp', server, tool].filter(Boolean).join('__')
}

export function isKnownTool(written: string): boolean {
  return canonicalTools([written]).every((tool) => tool.startsWith('mcp__') || Object.hasOwn(TOOLS, withoutScope(tool)))
}

export function withoutScope(tool: string): string {
  return tool.replace(/\(.*/s, '')
}
