import {OmaCommand, type Reply} from '../lib/cli/base-command.js'
import {describeCli} from '../lib/cli/describe.js'
import {listArg} from '../lib/cli/inputs.js'

export default class Describe extends OmaCommand {
  static override summary = 'Describe the commands as JSON, for scripts and agents.'
  static override args = {command: listArg('A command, such as agent:spawn. Default: all.')}
  static override examples = ['oma describe agent:spawn', "oma describe | jq -r '.command.subcommands[].name'"]

  override jsonEnabled(): boolean {
    return true
  }

  protected async reply(): Promise<Reply> {
    const {args} = await this.parse(Describe)
    return {data: describeCli(this.config, args.command?.join(':'))}
  }
}
