import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {listArg} from '../../lib/cli/inputs.js'
import {runFlags, sessionFlag} from '../../lib/cli/run-flags.js'
import {startWork} from '../../lib/cli/start.js'
import {parseChain} from '../../lib/tasks/inline.js'

export default class AgentChain extends OmaCommand {
  static override summary = 'Run agents in turn, each given the answer before it.'
  static override description = 'When a step does not complete, the rest are skipped.'
  static override args = {steps: listArg('agent:task[:workspace]', {required: true})}
  static override flags = {session: sessionFlag, ...runFlags}
  static override examples = ['oma agent:chain "explore:Find the slow queries" "backend:Fix them" "qa:Test the fix"']

  protected async reply(): Promise<Reply> {
    const {args, flags} = await this.parse(AgentChain)
    return startWork(parseChain(args.steps ?? []), {
      project: this.project,
      flags,
      shape: 'chain',
      session: flags.session,
    })
  }
}
