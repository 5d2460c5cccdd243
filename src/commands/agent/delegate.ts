import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {requiredArg} from '../../lib/cli/inputs.js'
import {runFlags, sessionFlag, workspaceFlag} from '../../lib/cli/run-flags.js'
import {startWork} from '../../lib/cli/start.js'
import {chooseAgent} from '../../lib/engine/delegate.js'
import {readPrompt} from '../../lib/tasks/prompt.js'
import {renderRanking} from '../../lib/views/ranking.js'

export default class AgentDelegate extends OmaCommand {
  static override summary = 'Hand a request to the agent that fits it.'
  static override description =
    'An agent that the request names wins. Otherwise the descriptions are ranked, and a close call is put to the model. --dry-run shows the ranking and calls no model.'
  static override args = {request: requiredArg('Text, the path of a file, or - for stdin.')}
  static override flags = {workspace: workspaceFlag, session: sessionFlag, ...runFlags}
  static override examples = [
    'oma agent:delegate "The login test fails with a null pointer exception"',
    'oma agent:delegate "Use the code-reviewer sub-agent on src/auth" --dry-run',
  ]

  protected async reply(): Promise<Reply> {
    const {args, flags} = await this.parse(AgentDelegate)
    const {project} = this
    const prompt = await readPrompt(args.request)
    const routing = await chooseAgent(project, prompt, {
      agents: flags.agents,
      vendor: flags.model,
      dryRun: flags['dry-run'],
    })
    for (const {path, line, message} of routing.problems) this.notify(`Not ranked: ${path}:${line}: ${message}`)
    this.notify(`Delegating to ${routing.agent}: ${routing.reason}.`)
    const request = {agent: routing.agent, prompt, workspace: flags.workspace}
    const reply = await startWork([request], {
      project,
      flags,
      shape: 'run',
      session: flags.session,
    })
    return {
      ...reply,
      data: {...(reply.data as object), routing},
      text: async (paint) =>
        [flags['dry-run'] && renderRanking(routing, paint), await reply.text?.(paint)].filter(Boolean).join('\n\n'),
    }
  }
}
