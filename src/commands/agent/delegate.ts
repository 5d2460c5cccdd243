import {problemText} from '../../lib/agents/sources.js'
import {chooseAgent, delegatedTasks} from '../../lib/api/delegate.js'
import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {requiredArg} from '../../lib/cli/inputs.js'
import {runFlags, sessionFlag, workspaceFlag} from '../../lib/cli/run-flags.js'
import {startWork} from '../../lib/cli/start.js'
import {withStopSignals} from '../../lib/process/stop-signals.js'
import type {Run} from '../../lib/store/run.js'
import {readPrompt} from '../../lib/tasks/prompt.js'
import {paragraphs} from '../../lib/views/layout.js'
import {renderRanking} from '../../lib/views/ranking.js'

export default class AgentDelegate extends OmaCommand {
  static override summary = 'Hand a request to the agent that fits it.'
  static override description =
    'An agent that the request names wins, and "use X ..., then use Y ..." makes a chain. Otherwise the descriptions are ranked, and a close call is put to the model. --dry-run shows the ranking and calls no model.'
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
    const routing = await withStopSignals((signal) =>
      chooseAgent(project, prompt, {agents: flags.agents, vendor: flags.model, dryRun: flags['dry-run'], signal}),
    )
    for (const problem of routing.problems) this.notify(`Not ranked: ${problemText(problem)}`)
    this.notify(`Delegating to ${[routing.agent, ...routing.followedBy].join(', then ')}: ${routing.reason}.`)
    const tasks = delegatedTasks(routing, {prompt, workspace: flags.workspace})
    const shape = tasks.length > 1 ? 'chain' : 'run'
    const reply = await startWork(tasks, {project, flags, shape, session: flags.session})
    // The document is one run either way: of a chain, the step that it has come to.
    const {runs: steps} = reply.data as {runs?: Partial<Run>[]}
    const run = steps?.find(({status}) => status !== 'completed') ?? steps?.at(-1) ?? (reply.data as object)
    return {
      ...reply,
      data: {...run, steps, routing},
      text: async (paint, width) =>
        paragraphs(flags['dry-run'] && renderRanking(routing, paint, width), await reply.text?.(paint, width)),
    }
  }
}
