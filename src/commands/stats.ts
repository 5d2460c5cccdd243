import * as Flags from '@oclif/core/flags'
import {OmaCommand, type Reply} from '../lib/cli/base-command.js'
import {collectStats, resetStats} from '../lib/project-commands/stats/stats.js'

export default class Stats extends OmaCommand {
  static override summary = 'Add up the runs: tasks, time, changes, tokens and cost.'
  static override description =
    'Every run that has ended counts, also after cleanup removed it. Figures in .serena/metrics.json are added in.'
  static override flags = {
    reset: Flags.boolean({
      description: 'Start from zero, with empty values in .serena/metrics.json. The runs themselves stay.',
      default: false,
    }),
  }
  static override examples = ['oma stats', "oma stats --json | jq '.byVendor'", 'oma stats --reset']

  protected async reply(): Promise<Reply> {
    const {flags} = await this.parse(Stats)
    if (flags.reset) {
      return {data: resetStats(this.root), text: () => 'The stats start from zero. Your runs stay: oma run:list'}
    }
    const stats = await collectStats(this.root)
    return {
      data: stats,
      text: async (paint, width) => (await import('../lib/views/stats.js')).renderStats(stats, paint, width),
    }
  }
}
