import {randomUUID} from 'node:crypto'

export const VENDORS = ['gemini', 'claude', 'codex', 'qwen', 'codebuddy', 'opencode'] as const
export type Vendor = (typeof VENDORS)[number]

/** A reply that calls a tool. Paths are absolute. `tool` is for a call in the vendor's own spelling. */
export type ToolTurn =
  | {write: string; content: string}
  | {read: string}
  | {search: string}
  | {shell: string}
  | {delegate: string; agent?: string}
  | NativeCall

/**
 * One reply of the scripted model. An `httpError` is repeated for as long as the vendor retries. Of `answerInParts`,
 * each part but the last ends at the output limit, and the next comes only if the vendor asks for it.
 */
export type Turn =
  | ToolTurn
  | {answer: string}
  | {answerInParts: string[]}
  | {httpError: number; error?: {message: string; type?: string; code?: string}}

export interface NativeCall {
  tool: string
  input: Record<string, unknown>
}

const CLAUDE_NAMES = {write: 'Write', read: 'Read', search: 'Grep', shell: 'Bash', delegate: 'Agent'}
const QWEN_NAMES = {
  write: 'write_file',
  read: 'read_file',
  search: 'grep_search',
  shell: 'run_shell_command',
  delegate: 'agent',
}
const NAMES = {
  claude: CLAUDE_NAMES,
  codebuddy: CLAUDE_NAMES,
  qwen: QWEN_NAMES,
  gemini: {...QWEN_NAMES, delegate: 'invoke_agent'},
  opencode: {write: 'write', read: 'read', search: 'grep', shell: 'bash', delegate: 'task'},
}

export function nativeCall(vendor: Vendor, turn: ToolTurn): NativeCall {
  if ('tool' in turn) return turn
  if (vendor === 'codex') return codexCall(turn)
  const names = NAMES[vendor]
  const [pathKey, generalist] = vendor === 'opencode' ? ['filePath', 'general'] : ['file_path', 'general-purpose']
  if ('write' in turn) return {tool: names.write, input: {[pathKey]: turn.write, content: turn.content}}
  if ('read' in turn) return {tool: names.read, input: {[pathKey]: turn.read}}
  if ('search' in turn) return {tool: names.search, input: {pattern: turn.search}}
  if ('shell' in turn) return {tool: names.shell, input: {command: turn.shell, description: 'Run a command'}}
  const agent =
    vendor === 'gemini'
      ? {agent_name: turn.agent ?? 'generalist'}
      : {subagent_type: turn.agent ?? generalist, description: 'Help'}
  return {tool: names.delegate, input: {...agent, prompt: turn.delegate}}
}

function codexCall(turn: Exclude<ToolTurn, NativeCall>): NativeCall {
  const run = (cmd: string): NativeCall => ({tool: 'exec_command', input: {cmd, login: false, yield_time_ms: 30_000}})
  if ('read' in turn) return run(`cat '${turn.read}'`)
  if ('search' in turn) return run(`grep -rn '${turn.search}' .`)
  if ('shell' in turn) return run(turn.shell)
  if ('delegate' in turn) {
    const task = {task_name: `help_${randomUUID().slice(0, 8)}`, message: turn.delegate}
    return {tool: 'collaboration.spawn_agent', input: {...task, agent_type: turn.agent, fork_turns: 'none'}}
  }
  // aimock cannot send the free-form patch tool, but codex hands this command to the same code.
  const lines = turn.content.replace(/\n$/, '').replace(/^/gm, '+')
  return run(`apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: ${turn.write}\n${lines}\n*** End Patch\nPATCH`)
}
