import {constants} from 'node:os'
import {STOP_SIGNALS} from '../process/tree.js'

/** Calls `stop` with the exit code for the signal. Returns the function that gives the signals back. */
export function onStopSignal(stop: (exitCode: number) => void): () => void {
  const onSignal = (signal: NodeJS.Signals): void => stop(128 + constants.signals[signal])
  for (const signal of STOP_SIGNALS) process.on(signal, onSignal)
  return () => {
    for (const signal of STOP_SIGNALS) process.off(signal, onSignal)
  }
}
