import * as Flags from '@oclif/core/flags'
import {findRun, recoveredRun} from '../../lib/api/read.js'
import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {RUN_ARG, requiredArg} from '../../lib/cli/inputs.js'
import {streamLogs} from '../../lib/cli/stream-logs.js'
import {collectLogs} from '../../lib/store/follow.js'
import {RunStore} from '../../lib/store/store.js'
import {runState} from '../../lib/views/summary.js'

export default class RunLogs extends OmaCommand {
  static override summary = 'Show what an agent said and did.'
  static override args = {run: requiredArg(RUN_ARG)}
  static override flags = {
    follow: Flags.boolean({char: 'f', description: 'Keep printing until the run ends.', default: false}),
    raw: Flags.boolean({description: "The vendor's own output instead of the transcript.", default: false}),
  }
  static override examples = ['oma run:logs latest -f', 'oma run:logs sprint-12/backend --raw']

  protected async reply(): Promise<Reply> {
    const {args, flags} = await this.parse(RunLogs)
    const store = new RunStore(this.root)
    const run = await findRun(store, args.run)
    const data = this.jsonEnabled() ? await collectLogs(store, run, flags) : await streamLogs(store, run, flags)
    const last = await recoveredRun(store, store.refresh(run))
    return {data, aside: (paint) => runState(last, paint)}
  }
}
