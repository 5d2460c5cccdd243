import {modeFromVariable} from '../../plan/sandbox.js'
import type {SandboxMode} from '../../project/run-settings.js'
import {findSupport} from '../../sandbox/support.js'
import {type Checked, problemsOf} from './problem.js'

export interface SandboxStatus {
  mode: SandboxMode
  /** Whether runs are sandboxed by default. */
  active: boolean
  /** `inherited` when this oma runs in the sandbox of another. */
  kind: 'bubblewrap' | 'seatbelt' | 'inherited' | null
}

export function checkSandbox(root: string, configured: SandboxMode = 'auto'): Checked<{sandbox: SandboxStatus}> {
  const problems = problemsOf(modeFromVariable, 'sandbox', 'error')
  const mode = (problems.length === 0 && modeFromVariable()) || configured
  if (mode === 'off') return {sandbox: {mode, active: false, kind: null}, problems}
  const support = findSupport(root, mode, 'afresh')
  if (support.kind !== 'none') {
    const kind = support.kind === 'available' ? support.backend.name : support.kind
    return {sandbox: {mode, active: true, kind}, problems}
  }
  const isStrict = mode === 'strict'
  const loss = isStrict ? 'no run starts while it is strict' : 'agents and checks can write wherever you can'
  problems.push({
    area: 'sandbox',
    severity: isStrict ? 'error' : 'warning',
    message: `There is no sandbox, since ${support.cause}, so ${loss}.`,
    fix: support.fix,
  })
  return {sandbox: {mode, active: false, kind: null}, problems}
}
