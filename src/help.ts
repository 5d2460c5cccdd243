import {Help} from '@oclif/core/help'
import {renderOverview} from './lib/cli/overview.js'

/** oclif's own first page lists topics, and so names none of the commands that start work. */
export default class OmaHelp extends Help {
  protected override async showRootHelp(): Promise<void> {
    if (this.opts.all) return super.showRootHelp()
    const fit = (text: string, indent: number): string =>
      text.includes('<%') || text.length + indent > this.opts.maxWidth ? this.wrap(text, indent) : text
    process.stdout.write(`${renderOverview(this.config, fit)}\n`)
  }
}
