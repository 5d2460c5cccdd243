import {dirname} from 'node:path'
import {currentEnv, homeFolder} from '../base/environment.js'
import {OmaError} from '../base/errors.js'
import {isInside} from '../base/paths.js'
import {findProgram} from '../process/find-program.js'
import {findGitTop} from '../project/root.js'
import type {Backend} from './backend.js'
import {bubblewrap} from './bubblewrap.js'
import {INSIDE_VARIABLE} from './inside.js'
import {hasPassedBefore, probe, recordResult} from './probe.js'
import {realPathOf} from './rules.js'
import {seatbelt} from './seatbelt.js'

const BACKENDS: Partial<Record<NodeJS.Platform, Backend>> = {linux: bubblewrap, darwin: seatbelt}

/** Whether this machine can sandbox a run. `inherited` is for an oma that runs in another's sandbox. */
export type Support =
  | {kind: 'available'; backend: Backend; program: string}
  | {kind: 'inherited'}
  | {kind: 'none'; cause: string; fix: string}

/** `run` trusts and keeps an earlier pass of the probe, `preview` keeps nothing, and `afresh` trusts nothing. */
export type Asking = 'run' | 'preview' | 'afresh'

/** By program, so that a plan of many tasks probes once even where the probe fails. */
const faults = new Map<string, string | undefined>()

export function findSupport(root: string, mode: 'auto' | 'strict', asking: Asking = 'run'): Support {
  const outer = currentEnv()[INSIDE_VARIABLE]
  if (outer === 'strict' || outer === mode) return {kind: 'inherited'}
  const backend = BACKENDS[process.platform]
  if (!backend) return {kind: 'none', cause: `oma has none for ${process.platform}`, fix: 'Use Linux or macOS.'}
  const program = findProgram(backend.command, root, (path) => !isFromProject(path, root))
  if (!program) return {kind: 'none', cause: `${backend.command} is not installed`, fix: backend.fixes.missing}
  if (asking === 'afresh' || !faults.has(program)) faults.set(program, faultOf(backend, program, asking))
  const fault = faults.get(program)
  if (fault === undefined) return {kind: 'available', backend, program}
  return {kind: 'none', cause: `${backend.command} does not work here (${fault})`, fix: backend.fixes.failing}
}

export function noSandboxError({cause, fix}: {cause: string; fix: string}): OmaError {
  const hint = `${fix}\nOr go without one: --sandbox auto`
  return new OmaError('unsupported', `The sandbox is strict, and there is none: ${cause}.`, hint)
}

function faultOf(backend: Backend, program: string, asking: Asking): string | undefined {
  if (asking !== 'afresh' && hasPassedBefore(program)) return undefined
  const fault = probe(backend, program)
  if (asking !== 'preview') recordResult(program, fault === undefined)
  return fault
}

/** A link counts at both of its ends. The home folder is the root when oma runs there, and has the user's programs. */
function isFromProject(program: string, root: string): boolean {
  const project = realPathOf(findGitTop(root) ?? root)
  if (project === '/' || project === realPathOf(homeFolder())) return false
  return [dirname(program), program].some((path) => isInside(realPathOf(path), project))
}
