import {join} from 'node:path'
import {statIfPresent} from '../base/files.js'
import type {Outcome} from '../store/record.js'
import type {CommandLine} from '../vendors/command-line.js'
import {RECEIPT_FILE} from '../vendors/common/bridge.js'

/** For after a command or an edit has run: the failure of a vendor that did not ask the agent's guards first. */
export function skippedHooks(vendor: string, {files}: CommandLine, filesDir: string): Outcome | undefined {
  if (!(RECEIPT_FILE in files) || statIfPresent(join(filesDir, RECEIPT_FILE))?.size !== 0) return undefined
  const message = `${vendor} ran a tool without running hooks, so the agent's hooks and bans did not hold. Upgrade it, or turn its hooks on.`
  return {status: 'failed', reason: 'vendor_error', message}
}
