import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {withStopSignals} from '../../lib/process/stop-signals.js'
import {superviseForParent} from '../../lib/supervisor/detach.js'

export default class RunSupervise extends OmaCommand {
  static override summary = 'Carry out a plan that --no-wait handed over.'
  static override hidden = true

  protected async reply(): Promise<Reply> {
    await this.parse(RunSupervise)
    await withStopSignals((signal) => superviseForParent(this.project.plugins, signal))
    return {data: null}
  }
}
