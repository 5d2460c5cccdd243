import {resolve} from 'node:path'
import type {Interfaces} from '@oclif/core'
import {OmaError} from '../base/errors.js'
import {didYouMean} from '../base/suggest.js'
import {checkFormat, takeFormat, wantsJson} from './format.js'

/** Puts the command's id first, with its words joined: `agent spawn` is `agent:spawn`. Refuses an unknown one. */
export function routeArguments(argv: string[], config: Interfaces.Config): string[] {
  const routed = withFormatAsJsonFlag(withCommandFirst(argv, config), config)
  // npm runs in the plugins' own folder, where a relative path means something else.
  const absolute = (word: string): string =>
    /^file:[^/]/.test(word) ? `file:${resolve(word.slice('file:'.length))}` : word
  return /^plugins:(install|add)$/.test(routed[0] ?? '') ? routed.map(absolute) : routed
}

/** oclif's own commands, and those of many plugins, know `--json` but not the other two ways to ask for it. */
function withFormatAsJsonFlag(argv: string[], config: Interfaces.Config): string[] {
  const flags = config.findCommand(argv[0] ?? '')?.flags
  if (!flags?.json || flags.output) return argv
  const {format, rest} = takeFormat(argv)
  if (format !== undefined) checkFormat(format)
  return wantsJson(argv) && !rest.includes('--json') ? rest.toSpliced(1, 0, '--json') : rest
}

function withCommandFirst(argv: string[], config: Interfaces.Config): string[] {
  const [first, second, ...rest] = argv
  if (first === undefined) return argv
  if (first === 'help' && second && !second.startsWith('-')) return [...routeArguments(argv.slice(1), config), '--help']
  if (first === '--json' && second) return routeArguments([second, ...rest], config).toSpliced(1, 0, first)
  if (first === '--help' || first === '-h') return second ? routeArguments(['help', second, ...rest], config) : argv

  const joined = `${first}:${second}`
  if (config.findCommand(joined)) return [joined, ...rest]
  if (config.findCommand(first)) return argv
  const hasSecondWord = second !== undefined && !second.startsWith('-')
  if (config.findTopic(first) && !hasSecondWord) return argv
  throw unknownCommandError(config.findTopic(first) ? joined : first, config)
}

export function unknownCommandError(typed: string, config: Interfaces.Config): OmaError {
  const known = config.commands.filter(({hidden}) => !hidden).map(({id}) => id)
  const message = typed.startsWith('-') ? `The command goes before ${typed}.` : `Unknown command "${typed}".`
  return new OmaError('usage', message, `${didYouMean(typed, known)}See all commands with: oma --help`)
}
