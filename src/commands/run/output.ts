import * as Flags from '@oclif/core/flags'
import {findRun} from '../../lib/api/read.js'
import {waitForRuns} from '../../lib/api/wait.js'
import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {RUN_ARG, requiredArg} from '../../lib/cli/inputs.js'
import {runReply, withProgress} from '../../lib/cli/run-replies.js'
import {RunStore} from '../../lib/store/store.js'

export default class RunOutput extends OmaCommand {
  static override summary = "Print a run's answer."
  static override description = 'Exits 0 if the run completed, 1 if it ended otherwise, and 3 if it is still going.'
  static override args = {run: requiredArg(RUN_ARG)}
  static override flags = {wait: Flags.boolean({description: 'Wait for the run to end first.'})}
  static override examples = ['oma run:output latest --wait', 'oma run:output sprint-12/qa > report.md']

  protected async reply(): Promise<Reply> {
    const {args, flags} = await this.parse(RunOutput)
    const store = new RunStore(this.root)
    const run = await findRun(store, args.run)
    const [ended = run] = flags.wait ? await withProgress((options) => waitForRuns(store, [run], options)) : []
    return runReply(ended)
  }
}
