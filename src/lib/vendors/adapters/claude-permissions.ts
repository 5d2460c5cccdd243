import type {VendorRequest} from '../contract.js'
import {toolKind} from '../tools.js'
import {
  type AllowedTool,
  nativeNames,
  noteOnPartial,
  ruleOf,
  TOOL_NAMES,
  type ToolNames,
  toolLimitOf,
} from './tool-limit.js'

export interface Permissions {
  args: string[]
  approval: string[]
  notes: string[]
}

const MODES = {write: 'acceptEdits', full: 'bypassPermissions'}
const EVERY_TOOL: AllowedTool[] = TOOL_NAMES.map((name) => ({name}))

/** The permission flags of claude, which codebuddy shares. */
export function permissionsOf(request: VendorRequest, names: ToolNames): Permissions {
  const limit = toolLimitOf(request)
  const tools = limit?.tools ?? EVERY_TOOL
  const scoped = tools.filter(({scope}) => scope).map(ruleOf)
  const mcp = limit?.mcp.map(({rule}) => rule) ?? []
  const partial = [...scoped, ...mcp]
  // acceptEdits lets more than edits through: rm, mv and sed in claude, every MCP tool in codebuddy.
  const mode = request.access === 'read-only' || partial.length > 0 ? 'dontAsk' : MODES[request.access]
  const approved = new Set([...tools.flatMap((tool) => approvalsOf(tool, names, tools)), ...mcp])
  const approval = [`--permission-mode=${mode}`, ...[...approved].map((rule) => `--allowedTools=${rule}`)]
  if (!limit) return {args: [], approval, notes: []}
  return {
    // A tool that is not offered cannot be called, whatever the user's settings approve.
    args: [`--tools=${nativeNames(tools, names).join(',')}`, ...(mcp.length > 0 ? [] : ['--strict-mcp-config'])],
    approval,
    notes: [...limit.notes, ...noteOnPartial(partial)],
  }
}

/** Approving a file tool outright would open the whole disk to it, and not just the workspace. */
function approvalsOf({name, scope}: AllowedTool, names: ToolNames, tools: AllowedTool[]): readonly string[] {
  // claude looks up the paths of all editing tools under Edit.
  if (toolKind(name) === 'edit') return ['Edit', name].map((tool) => `${tool}(${scope ?? '**'})`)
  if (scope) return names[name].slice(0, 1).map((native) => `${native}(${scope})`)
  const hasShell = tools.some((tool) => tool.name === 'Bash' && !tool.scope)
  return toolKind(name) === 'read' && !hasShell ? [] : names[name]
}
