import {OmaCommand, type Reply} from '../lib/cli/base-command.js'
import {reportOnce} from '../lib/dashboard/report.js'
import {showDashboard} from '../lib/dashboard/terminal/dashboard.js'
import {renderSessions} from '../lib/dashboard/terminal/run-list.js'
import {RunStore} from '../lib/store/store.js'

export default class Dashboard extends OmaCommand {
  static override summary = 'Watch sessions and runs live in the terminal.'
  static override description =
    'The arrow keys select a run, Enter opens its log, s stops it and q quits. Without a terminal, or with --json, it prints the state once.'
  static override examples = ['oma dashboard', 'oma dashboard --json']

  protected async reply(): Promise<Reply> {
    await this.parse(Dashboard)
    const store = new RunStore(this.root)
    if (this.canAsk && process.env.TERM !== 'dumb') return {data: null, exitCode: await showDashboard(store)}
    const state = await reportOnce(store)
    return {data: state, text: (paint, width) => renderSessions(state, paint, width)}
  }
}
