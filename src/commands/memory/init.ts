import * as Flags from '@oclif/core/flags'
import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {initMemory} from '../../lib/project-commands/memory/init.js'
import {renderMemory} from '../../lib/views/memory.js'

export default class MemoryInit extends OmaCommand {
  static override summary = 'Create the shared session file and task board.'
  static override description =
    'They go in .serena/memories, for a main agent or a script that keeps its notes there. Runs do not need them. Progress and result files are never touched.'
  static override flags = {
    force: Flags.boolean({description: 'Reset the files that already exist. The session id stays.', default: false}),
  }
  static override examples = ['oma memory:init', 'oma memory:init --force --json']

  protected async reply(): Promise<Reply> {
    const {flags} = await this.parse(MemoryInit)
    const report = initMemory(this.root, flags.force)
    return {data: report, text: (paint) => renderMemory(report, paint)}
  }
}
