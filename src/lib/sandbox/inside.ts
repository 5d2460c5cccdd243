import {currentEnv} from '../base/environment.js'

/** Set for all that runs in a sandbox, to its mode. */
export const INSIDE_VARIABLE = 'OMA_SANDBOXED'

export function isInsideSandbox(): boolean {
  return Boolean(currentEnv()[INSIDE_VARIABLE])
}
