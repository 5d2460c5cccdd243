import type {Access, Invocation, VendorAdapter, VendorRequest} from '../contract.js'
import {type ToolName, toolKind} from '../tools.js'
import {CodexReader} from './codex-reader.js'
import {withoutMarkers} from './environment.js'
import {placePersona} from './prompt.js'
import {tomlValue} from './toml.js'
import {noteOn, parseRules, ruleOf, type ToolLimit} from './tool-limit.js'

const SANDBOXES: Record<Access, string> = {
  'read-only': 'read-only',
  write: 'workspace-write',
  full: 'danger-full-access',
}

const NO_CONNECTORS = ['features.apps=false', 'features.plugins=false']
const MCP_NOTE = 'codex can still call the MCP tools that its config.toml approves, and they run outside its sandbox.'

const MARKERS = ['CODEX_CI', 'CODEX_SESSION_ID', 'CODEX_THREAD_ID', 'CODEX_TOOL_CALL_ID']

export const codex: VendorAdapter = {
  name: 'codex',
  command: 'codex',
  install: 'npm install -g @openai/codex',
  modelFlag: '--model',
  enforcesReadOnly: true,
  invoke,
  createReader: () => new CodexReader(),
}

function invoke(request: VendorRequest): Invocation {
  const limit = request.tools && parseRules(request.tools)
  const access = limit && !canWrite(limit) ? 'read-only' : request.access
  const instructions = `--config=developer_instructions=${tomlValue(request.persona)}`
  const persona = placePersona(request.persona, request.prompt, instructions)
  const settings = [
    ...(limit ? settingsOf(limit) : []),
    ...(access === 'read-only' || limit?.mcp.length === 0 ? NO_CONNECTORS : []),
  ]
  return {
    subcommand: ['exec'],
    args: [
      '--json',
      '--skip-git-repo-check',
      ...persona.args,
      ...settings.map((setting) => `--config=${setting}`),
      // A command that the user's rules allow runs outside the sandbox.
      ...(access === 'read-only' ? ['--ignore-rules'] : []),
    ],
    approval: [`--sandbox=${SANDBOXES[access]}`, '--config=approval_policy="never"'],
    stdinArgs: ['-'],
    prompt: persona.prompt,
    env: withoutMarkers(MARKERS),
    notes: [...(limit ? notesOf(limit) : []), ...(limit || access === 'read-only' ? [MCP_NOTE] : [])],
  }
}

function canWrite({tools}: ToolLimit): boolean {
  return tools.some(({name, scope}) => toolKind(name) === 'edit' || (name === 'Bash' && !scope))
}

/** codex has no tool for reading, so reading takes the shell. */
function needsShell({tools}: ToolLimit): boolean {
  return tools.some(({name}) => toolKind(name) !== 'other')
}

/** codex has no allow-list of tools, only these switches. */
function settingsOf(limit: ToolLimit): string[] {
  const has = (tool: ToolName): boolean => limit.tools.some(({name}) => name === tool)
  return [
    ...(needsShell(limit) ? [] : ['features.shell_tool=false', 'features.view_image=false']),
    ...(has('WebSearch') || has('WebFetch') ? [] : ['web_search="disabled"']),
    ...(has('Task') ? [] : ['agents.enabled=false']),
  ]
}

function notesOf(limit: ToolLimit): string[] {
  const hasBash = limit.tools.some(({name, scope}) => name === 'Bash' && !scope)
  return [
    ...limit.notes,
    ...(needsShell(limit) && !hasBash
      ? ['codex reads files through its shell, so it can run any command that its sandbox allows.']
      : []),
    ...noteOn(limit.tools.filter(({scope}) => scope).map(ruleOf), 'codex cannot keep to the scope of'),
  ]
}
