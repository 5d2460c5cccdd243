import {OmaError} from '../base/errors.js'
import {inPackage} from '../base/package-root.js'
import {MINUTE_MS} from '../base/units.js'
import {createShell, type Shell} from '../process/shell.js'
import {newMarker, STOP_SIGNALS} from '../process/tree.js'
import {runIfKilled} from '../process/watcher.js'

const IDLE_TIMEOUT_MS = 15 * MINUTE_MS

/** A shell for a command that has no run, such as `verify`. As in a run, no signal leaves a process behind. */
export async function withOwnShell<T>(work: (shell: Shell, signal: AbortSignal) => Promise<T>): Promise<T> {
  const marker = newMarker()
  const stopper = new AbortController()
  const onSignal = (signal: NodeJS.Signals): void =>
    stopper.abort(
      new OmaError(
        signal === 'SIGTERM' ? 'terminated' : 'cancelled',
        `Stopped by ${signal}.`,
        'Run it again to finish.',
      ),
    )
  const shell = createShell({marker, signal: stopper.signal, idleTimeoutMs: IDLE_TIMEOUT_MS})
  let releaseWatcher: (() => void) | undefined
  for (const signal of STOP_SIGNALS) process.on(signal, onSignal)
  try {
    return await work((...command) => {
      releaseWatcher ??= runIfKilled([process.execPath, inPackage('dist', 'reaper.cjs'), marker])
      return shell(...command)
    }, stopper.signal)
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, onSignal)
    releaseWatcher?.()
  }
}
