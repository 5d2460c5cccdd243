import * as Flags from '@oclif/core/flags'
import {deletablePath, deleteAgent} from '../../lib/agents/manage.js'
import {OmaError} from '../../lib/base/errors.js'
import {shortPath} from '../../lib/base/paths.js'
import {printable} from '../../lib/base/text.js'
import {userFlag} from '../../lib/cli/agent-flags.js'
import {askYesNo} from '../../lib/cli/ask.js'
import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {requiredArg} from '../../lib/cli/inputs.js'
import {placeOf} from '../../lib/views/agents.js'

export default class AgentDelete extends OmaCommand {
  static override summary = "Delete an agent's file."
  static override description = 'The next agent:sync removes the copies that it wrote for the vendors.'
  static override args = {name: requiredArg("The agent's name.")}
  static override flags = {yes: Flags.boolean({char: 'y', description: 'Do not ask.'}), user: userFlag}
  static override examples = ['oma agent:delete release-notes', 'oma agent:delete release-notes --user -y']

  protected async reply(): Promise<Reply> {
    const {args, flags} = await this.parse(AgentDelete)
    const path = deletablePath(this.project, args.name, flags.user)
    if (!flags.yes && !this.canAsk) throw new OmaError('usage', `Deleting ${shortPath(path)} needs a yes.`, 'Add -y.')
    if (!flags.yes && !(await askYesNo(`Delete ${shortPath(path)}?`)))
      return {data: {deleted: null}, text: () => 'Kept.'}
    const next = deleteAgent(this.project, args.name, path)
    const nowInEffect = next ? {scope: next.scope, path: next.path} : null
    const more = nowInEffect ? `\n"${args.name}" is now this agent: ${placeOf(nowInEffect)}` : ''
    return {data: {deleted: path, nowInEffect}, text: () => printable(`Deleted ${shortPath(path)}${more}`)}
  }
}
