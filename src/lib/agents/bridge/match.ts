import {relative, resolve} from 'node:path'
import {resolveUserPath} from '../../base/paths.js'
import {fitsWildcard} from '../../base/wildcard.js'
import {fitsMcpPattern, isMcp} from '../../vendors/common/bans.js'
import {textOf} from '../../vendors/common/json.js'
import type {Ban} from '../../vendors/contract.js'
import {type ToolName, toolKind} from '../../vendors/tools.js'
import {OTHER_SPELLINGS} from '../tool-spellings.js'
import type {Call} from './calls.js'
import {simpleCommands} from './shell.js'

export interface Place {
  /** Where the paths of patterns count from. */
  folder: string
  /** Where the paths of calls count from. */
  cwd: string
}

/** The keys under which vendors' other tools take what they work on. */
const SUBJECT_KEYS = ['url', 'subagent_type', 'skill', 'query', 'pattern']

export function isBanned({tool, scope, except = []}: Ban, call: Call, place: Place): boolean {
  if (isMcp(tool)) return fitsMcpPattern(tool, call.tool) && !except.some((other) => fitsMcpPattern(other, call.tool))
  if (tool !== call.tool) return false
  if (!scope) return true
  return subjectsOf(call, place).some((fits) => fits(scope) && !except.some(fits))
}

/** A test of patterns for each thing that the call works on. */
function subjectsOf({tool, input}: Call, {folder, cwd}: Place): ((pattern: string) => boolean)[] {
  if (tool === 'Bash')
    return simpleCommands(textOf(input.command)).map((command) => (pattern) => fitsCommand(pattern, command))
  if (tool !== 'Read' && toolKind(tool) !== 'edit') {
    const subject = SUBJECT_KEYS.map((key) => textOf(input[key])).find(Boolean) ?? ''
    return [(pattern) => fitsWildcard(pattern, subject)]
  }
  const path = resolve(cwd, textOf(input.file_path ?? input.notebook_path ?? input.path))
  return [(pattern) => fitsPath(pattern, path, folder)]
}

/** `git push *` and `git push:*` also fit the command without arguments. */
function fitsCommand(pattern: string, command: string): boolean {
  const start = pattern.replace(/[ :]\*$/, '')
  return fitsWildcard(start, command) || (start !== pattern && fitsWildcard(`${start} *`, command))
}

function fitsPath(written: string, path: string, folder: string): boolean {
  const pattern = written.replace(/^\$HOME\b/, '~')
  if (/^[/~]/.test(pattern)) return fitsWildcard(resolveUserPath(folder, pattern), path)
  const inProject = relative(folder, path)
  // A pattern for any depth also fits at the top.
  return [pattern.replace(/^\.\//, ''), pattern.replaceAll('**/', '')].some((each) => fitsWildcard(each, inProject))
}

/** The name by which a hook's matcher knows the tool, if it does. The hook's script expects that same name. */
export function matchedName(matcher: string | undefined, tool: string): string | undefined {
  const own = tool === 'Task' ? 'Agent' : tool
  if (!matcher || matcher === '*') return own
  const isList = /^[\w\s|,-]+$/.test(matcher)
  const whole = new RegExp(`^(?:${isList ? matcher.replace(/\s*[|,]\s*/g, '|') : matcher})$`)
  if (!isList && new RegExp(matcher).test(own)) return own
  if (isList && isMcp(tool))
    return matcher.split(/\s*[|,]\s*/).some((name) => fitsMcpPattern(name, tool)) ? tool : undefined
  return [own, tool, ...(OTHER_SPELLINGS[tool as ToolName] ?? [])].find((name) => whole.test(name))
}
