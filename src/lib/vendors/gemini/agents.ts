import {agentFolders, markdownAgent, nativeName, nativeTools, withoutPlaceholders} from '../common/agent-file.js'
import type {McpTool, ToolNames} from '../common/tool-limit.js'
import type {NativeAgentFile, NativeAgents, PortableAgent} from '../contract.js'
import {GEMINI_TOOLS} from './policy.js'

/** gemini drops a file that names its tools for background commands, and its sub-agents cannot delegate. */
const SUB_AGENT_TOOLS: ToolNames = {...GEMINI_TOOLS, Bash: ['run_shell_command'], Task: []}

export const geminiAgents: NativeAgents = {
  folders: agentFolders('.gemini', process.env.GEMINI_CLI_HOME && `${process.env.GEMINI_CLI_HOME}/.gemini`),
  extension: '.md',
  keys: ['maxTurns'],
  consent:
    "gemini loads a project's agents only once you acknowledge them, and again after each change. Start gemini there, and answer its question.",
  render,
}

function render(agent: PortableAgent): NativeAgentFile {
  const name = nativeName(agent.name, /^[a-z\d][a-z\d_-]*$/)
  const {tools, notes} = nativeTools(agent, SUB_AGENT_TOOLS, mcpName)
  const body = withoutPlaceholders(agent.prompt)
  const fields = {
    name,
    description: agent.description,
    tools,
    model: agent.model,
    max_turns: agent.settings?.maxTurns ?? null,
  }
  return {name, content: markdownAgent(fields, body.prompt), notes: [...notes, ...body.notes]}
}

/** gemini ends the server's name at the first underscore, and drops a file with a name that it cannot split. */
function mcpName({server, tool = '*'}: McpTool): string | undefined {
  const isMisread = server.startsWith('_') || /^_+$/.test(tool) || (tool === '*' && server.includes('_'))
  return isMisread ? undefined : `mcp_${server}_${tool}`
}
