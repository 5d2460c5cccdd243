import {OTHER_SPELLINGS} from '../../lib/agents/tool-spellings.js'
import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {TOOLS, type ToolName} from '../../lib/vendors/tools.js'
import {renderTable} from '../../lib/views/table.js'

const FOOTER = `Limit a tool with brackets, as in Bash(git diff:*) or Write(docs/**). Name an MCP tool as mcp__server__tool.
No "tools" key means all tools, and an empty list means none.`

export default class AgentTools extends OmaCommand {
  static override summary = 'List the tools that an agent can be given.'
  static override description = "oma translates these names for each vendor, and also understands the vendors' own."
  static override examples = ['oma agent:tools']

  protected async reply(): Promise<Reply> {
    await this.parse(AgentTools)
    const tools = Object.entries(TOOLS).map(([name, tool]) => ({
      name,
      ...tool,
      aliases: OTHER_SPELLINGS[name as ToolName],
    }))
    const columns = ['TOOL', 'DOES', 'ALSO WRITTEN']
    const rows = tools.map(({name, description, aliases}) => [name, description, aliases.join(', ')])
    return {
      data: {tools},
      text: (paint, width) => `${renderTable(columns, rows, paint, width)}\n\n${FOOTER}`,
    }
  }
}
