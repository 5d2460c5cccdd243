import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {superviseForParent} from '../../lib/supervisor/detach.js'

export default class RunSupervise extends OmaCommand {
  static override summary = 'Carry out a plan that --no-wait handed over.'
  static override hidden = true

  protected async reply(): Promise<Reply> {
    await this.parse(RunSupervise)
    await superviseForParent(this.project)
    return {data: null}
  }
}
