import * as Flags from '@oclif/core/flags'
import {Catalogue} from '../../lib/agents/catalogue.js'
import {SCOPES} from '../../lib/agents/definition.js'
import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {agentsFlag} from '../../lib/cli/inputs.js'
import {renderAgents} from '../../lib/views/agents.js'

export default class AgentList extends OmaCommand {
  static override summary = 'List the agents, what shadows what, and broken files.'
  static override flags = {
    scope: Flags.option({
      description: 'Only this scope, also its agents that a higher one shadows.',
      options: SCOPES,
    })(),
    agents: agentsFlag,
  }
  static override examples = ['oma agent:list', 'oma agent:list --scope project --json']

  protected async reply(): Promise<Reply> {
    const {flags} = await this.parse(AgentList)
    const listing = new Catalogue(this.project, flags.agents).list(flags.scope)
    return {
      data: {agents: listing.agents.map(({prompt: _prompt, ...agent}) => agent), problems: listing.problems},
      text: (paint, width) => renderAgents(listing, paint, width),
    }
  }
}
