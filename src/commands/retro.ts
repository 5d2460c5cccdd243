import {Flags} from '@oclif/core'
import {displayPath} from '../lib/base/files.js'
import {printable} from '../lib/base/text.js'
import {OmaCommand, type Reply} from '../lib/cli/base-command.js'
import {optionalArg} from '../lib/cli/inputs.js'
import {lookBack} from '../lib/retro/retro.js'
import {saveRetro} from '../lib/retro/saved.js'
import {parseWindow} from '../lib/retro/window.js'
import {type Paint, painterFor} from '../lib/views/style.js'

export default class Retro extends OmaCommand {
  static override summary = 'Look back at the commits and agent runs of the last days.'
  static override description = 'It reads the local history of the current branch, and never fetches.'
  static override args = {window: optionalArg('How far back: 24h, 7d (the default), 2w, 1m (a month) or 1y.')}
  static override flags = {
    compare: Flags.boolean({
      description: 'Show the change from the window before, of the same length.',
      default: false,
    }),
    interactive: Flags.boolean({
      description: 'Ask for the mood, notable events and next steps, and save all in .serena/retrospectives.',
      default: false,
    }),
  }
  static override examples = [
    'oma retro',
    'oma retro 2w --compare',
    'oma retro 2w --json > sprint-retro.json',
    'oma retro --interactive',
  ]

  protected async reply(): Promise<Reply> {
    const {args, flags} = await this.parse(Retro)
    const window = parseWindow(args.window ?? '7d')
    const looking = lookBack(this.root, window, flags.compare)
    // The view loads while git is at work.
    const [{report, warning}, view] = await Promise.all([looking, import('../lib/views/retro.js')])
    const render = (paint: Paint, margin = 0): string =>
      view.renderRetro(report, window, paint, process.stdout.columns && process.stdout.columns - margin)
    if (warning) this.notify(warning)
    if (flags.interactive && this.canAsk) {
      const {askRetroNotes, MARGIN} = await import('../lib/views/retro-questions.js')
      const path = saveRetro(this.root, report, await askRetroNotes(render(painterFor(process.stdout), MARGIN)))
      return {data: report, text: () => `Saved in ${printable(displayPath(path))}`}
    }
    if (flags.interactive) this.notify('--interactive needs a terminal and text output. Nothing was asked or saved.')
    return {data: report, text: (paint) => `${render(paint)}\n\n${view.nextAfterRetro(report, window)}`}
  }
}
