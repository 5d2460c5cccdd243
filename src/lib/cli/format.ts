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
  return flagsIn(argv).includes('--json') || (takeFormat(argv).format ?? process.env.OH_MY_AG_OUTPUT_FORMAT) === 'json'
}

/** The value of `--output`, and the arguments without it. */
export function takeFormat(argv: string[]): {format?: string; rest: string[]} {
  const at = flagsIn(argv).findIndex((word) => /^--output(=|$)/.test(word))
  if (at < 0) return {rest: argv}
  const joined = argv[at]?.split(/=(.*)/s)[1]
  return {format: joined ?? argv[at + 1] ?? '', rest: argv.toSpliced(at, joined === undefined ? 2 : 1)}
}

function flagsIn(argv: string[]): string[] {
  return argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv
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
