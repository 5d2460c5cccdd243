import {Command, Flags} from '@oclif/core'
import {UsageError} from './errors.js'

/** Text that a terminal shows rather than obeys. The escapes are valid inside a JSON string too. */
export function printable(text: string): string {
  return text.replace(
    /(?!\n)[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

/** Gives the plugin's commands the output flags of oma's own. */
export abstract class QueueCommand extends Command {
  static override baseFlags = {
    json: Flags.boolean({description: 'Print one JSON document.', helpGroup: 'GLOBAL'}),
    output: Flags.string({
      description: 'Output format. OH_MY_AG_OUTPUT_FORMAT=json sets the default.',
      helpGroup: 'GLOBAL',
      helpValue: 'text|json',
    }),
  }

  /** Checks the flags at once, and returns how to print the reply. */
  protected printerFor({json, output}: {json?: boolean; output?: string}): (data: unknown, text: string) => void {
    if (output !== undefined && output !== 'text' && output !== 'json')
      throw new UsageError(
        `Invalid output format: ${output}. Expected one of text, json.`,
        'Use --output text or --output json.',
      )
    const wantsJson = json || (output ?? process.env.OH_MY_AG_OUTPUT_FORMAT) === 'json'
    return (data, text) => this.log(printable(wantsJson ? JSON.stringify(data, null, 2) : text))
  }

  /** oma formats all errors. */
  protected override async catch(error: Error): Promise<never> {
    throw error
  }
}
