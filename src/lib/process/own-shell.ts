import {OmaError} from '../base/errors.js'
import {DEFAULT_IDLE_TIMEOUT_MS} from '../project/task-settings.js'
import {createShell, type Shell} from './shell.js'
import {onStopSignal} from './signals.js'
import {newMarker} from './tree.js'
import {reapIfKilled} from './watcher.js'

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
  const shell = createShell({marker, signal: stopper.signal, idleTimeoutMs: DEFAULT_IDLE_TIMEOUT_MS})
  let releaseWatcher: (() => void) | undefined
  const releaseSignals = onStopSignal(onSignal)
  try {
    return await work((...command) => {
      releaseWatcher ??= reapIfKilled(marker)
      return shell(...command)
    }, stopper.signal)
  } finally {
    releaseSignals()
    releaseWatcher?.()
  }
}
