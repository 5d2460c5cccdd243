import {OmaError} from '../base/errors.js'
import {printable} from '../base/text.js'

/** The settings of the two flags that every command has. */
export const FORMAT_FLAGS = {
  json: {description: 'Print one JSON document.', helpGroup: 'GLOBAL'},
  output: {
    description: 'Output format. OH_MY_AG_OUTPUT_FORMAT=json sets the default.',
    helpGroup: 'GLOBAL',
    helpValue: 'text|json',
  },
}

/** Works on the raw arguments, since an error in parsing them must come in the right format too. */
export function wantsJson(argv: string[]): boolean {
  const flags = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv
  if (flags.includes('--json')) return true
  const output = flags.includes('--output')
    ? flags[flags.indexOf('--output') + 1]
    : flags.find((flag) => flag.startsWith('--output='))?.slice('--output='.length)
  return (output ?? process.env.OH_MY_AG_OUTPUT_FORMAT) === 'json'
}

export function checkFormat(value: string): void {
  if (value === 'text' || value === 'json') return
  throw new OmaError(
    'usage',
    `Invalid output format: ${value}. Expected one of text, json.`,
    'Use --output text or --output json.',
  )
}

export function printJson(value: unknown): void {
  process.stdout.write(`${printable(JSON.stringify(value, null, 2))}\n`)
}
