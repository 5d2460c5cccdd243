import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {listLogins} from '../../lib/project-commands/doctor/logins.js'
import {renderLogins} from '../../lib/views/logins.js'

export default class AuthStatus extends OmaCommand {
  static override summary = 'Show which vendors you are logged in to.'
  static override description =
    'It looks for a login or a key and calls no model, so a wrong key counts too. It never prints a secret, and says "unknown" when it cannot tell.'
  static override examples = ['oma auth:status', `oma auth:status --json | jq -r '.[] | "\\(.name): \\(.status)"'`]

  protected async reply(): Promise<Reply> {
    await this.parse(AuthStatus)
    const logins = await listLogins(this.project)
    return {data: logins, text: (paint) => renderLogins(logins, paint)}
  }
}
