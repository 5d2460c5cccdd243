import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {optionalArg, RUN_ARG, requiredArg} from '../../lib/cli/inputs.js'
import {runFlags, startWork} from '../../lib/cli/start.js'
import {resumeRequest} from '../../lib/engine/resume.js'
import {selectRun} from '../../lib/runs/select.js'
import {RunStore} from '../../lib/runs/store.js'
import {readPrompt} from '../../lib/tasks/prompt.js'

const {agents: _agents, ...resumeFlags} = runFlags

export default class RunResume extends OmaCommand {
  static override summary = "Continue a run's conversation, as a new run."
  static override description =
    'The persona, tools, model, access and workspace stay as they were, unless a flag says otherwise.'
  static override args = {
    run: requiredArg(RUN_ARG),
    prompt: optionalArg('What to do next: text, a file, or - for stdin. Default: go on.'),
  }
  static override flags = resumeFlags
  static override examples = [
    'oma run:resume latest "Now add tests for it"',
    'oma run:resume sprint-12/plan "Do it" --access write',
  ]

  protected async reply(): Promise<Reply> {
    const {args, flags} = await this.parse(RunResume)
    const store = new RunStore(this.root)
    const run = selectRun(store, args.run)
    const request = resumeRequest(store, run, args.prompt && (await readPrompt(args.prompt)), flags.access)
    return startWork([request], {
      project: this.project,
      flags,
      shape: 'run',
      session: run.session,
      sessionPrefix: 'session',
    })
  }
}
