import {Command, Flags} from '@oclif/core'
import {checkFormat, FORMAT_FLAGS, printable, printJson, wantsJson} from 'oma/plugin'

/** Gives the plugin's commands the output flags of oma's own. */
export abstract class QueueCommand extends Command {
  static override baseFlags = {json: Flags.boolean(FORMAT_FLAGS.json), output: Flags.string(FORMAT_FLAGS.output)}

  /** Checks the flags at once, and returns how to print the reply. */
  protected printerFor({output}: {output?: string}): (data: unknown, text: string) => void {
    if (output !== undefined) checkFormat(output)
    return (data, text) => (wantsJson(this.argv) ? printJson(data) : this.log(printable(text)))
  }

  /** oma formats all errors. */
  protected override async catch(error: Error): Promise<never> {
    throw error
  }
}
