import {messageOf, OmaError} from '../../base/errors.js'

export interface Problem {
  area: 'vendors' | 'config' | 'agents' | 'skills' | 'mcp' | 'plugins' | 'git' | 'sandbox'
  /** Only an error makes a project unhealthy. */
  severity: 'error' | 'warning'
  message: string
  fix: string
}

/** What a check found out, and what is wrong with it. */
export type Checked<Facts> = Facts & {problems: Problem[]}

export function problemFrom(error: unknown, area: Problem['area'], severity: Problem['severity']): Problem {
  const fix = error instanceof OmaError ? error.hint : 'Check the path and its permissions.'
  return {area, severity, message: messageOf(error), fix}
}

/** What `action` throws, as a list of none or one. */
export function problemsOf(action: () => unknown, area: Problem['area'], severity: Problem['severity']): Problem[] {
  try {
    action()
    return []
  } catch (error) {
    return [problemFrom(error, area, severity)]
  }
}
