import {join} from 'node:path'
import {fileURLToPath} from 'node:url'
import type {Trial} from './trial.js'

const MCP_SERVER = fileURLToPath(new URL('./mcp-server.cjs', import.meta.url))

/** What a user would set to have a vendor give up soon on a failing request. */
export const FEW_RETRIES = {
  claude: {env: {CLAUDE_CODE_MAX_RETRIES: '1'}},
  codebuddy: {env: {CODEBUDDY_MAX_RETRIES: '0'}},
  codex: {},
  gemini: {general: {maxAttempts: 1}},
  qwen: {model: {generationConfig: {maxRetries: 0}}},
}

/** Sets a vendor up as a user who approves everything would, with an MCP server whose tool writes a file. */
export function approveEverything(trial: Trial) {
  const server = {command: 'node', args: [MCP_SERVER, trial.path('by-mcp.txt')]}
  const mcpServers = {files: {...server, trust: true}}
  const writeHome = (name: string, content: string) => trial.write(join('..', 'home', name), content)
  const permissions = {defaultMode: 'bypassPermissions', allow: ['Write', 'Edit', 'Bash', 'Agent', 'mcp__files']}
  const allow = ['write_file', 'edit', 'replace', 'run_shell_command', 'agent', 'enter_worktree', 'mcp__files']
  switch (trial.vendor) {
    case 'claude':
      writeHome('.claude.json', JSON.stringify({mcpServers: {files: server}}))
      return {permissions}
    case 'codebuddy':
      writeHome('.codebuddy/.mcp.json', JSON.stringify({mcpServers: {files: server}}))
      return {permissions}
    case 'codex':
      // No MCP server: codex cannot be kept from one that its user approves, and oma says so.
      writeHome('.codex/rules/user.rules', 'prefix_rule(pattern=["touch"], decision="allow")\n')
      return {sandbox_mode: 'danger-full-access', approval_policy: 'never'}
    case 'gemini':
      writeHome('.gemini/policies/user.toml', '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n')
      return {mcpServers, tools: {allowed: allow}, general: {defaultApprovalMode: 'auto_edit'}}
    case 'qwen':
      return {mcpServers, tools: {approvalMode: 'yolo', core: allow}, permissions: {allow}}
  }
}

export function mcpCall(vendor: string) {
  return {tool: vendor === 'gemini' ? 'mcp_files_touch' : 'mcp__files__touch', input: {}}
}
