import {Catalogue} from '../../lib/agents/catalogue.js'
import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {agentsFlag, requiredArg} from '../../lib/cli/inputs.js'
import {notesOn, renderAgent} from '../../lib/views/agents.js'

export default class AgentShow extends OmaCommand {
  static override summary = "Show an agent's settings and system prompt."
  static override args = {name: requiredArg("The agent's name.")}
  static override flags = {agents: agentsFlag}
  static override examples = ['oma agent:show code-reviewer', 'oma agent:show backend --json | jq -r .prompt']

  protected async reply(): Promise<Reply> {
    const {args, flags} = await this.parse(AgentShow)
    const agent = new Catalogue(this.project, flags.agents).withShadows(args.name)
    return {data: {...agent, notes: notesOn(agent)}, text: (paint) => renderAgent(agent, paint)}
  }
}
