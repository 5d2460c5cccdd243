import {constants} from 'node:os'
import {systemCode} from '../base/errors.js'

/** The signals on which oma ends what it started, rather than dying at once. */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** Returns the function that gives the signals back. */
export function onStopSignal(listener: (signal: NodeJS.Signals) => void): () => void {
  for (const signal of STOP_SIGNALS) process.on(signal, listener)
  return () => {
    for (const signal of STOP_SIGNALS) process.off(signal, listener)
  }
}

/** As a shell gives it. */
export function exitCodeAfter(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal]
}

/**
 * The signal that an exit code stands for by that convention, if any. Only those up to SIGTERM count. Later ones seldom
 * end a program, and a vendor that exits with an HTTP status gives such codes: 401 becomes 145.
 */
export function signalBehind(exitCode: number): NodeJS.Signals | null {
  if (exitCode > exitCodeAfter('SIGTERM')) return null
  const names = Object.keys(constants.signals) as NodeJS.Signals[]
  return names.find((name) => exitCodeAfter(name) === exitCode) ?? null
}

/** A negative pid names a group. False when it has ended, or is not ours to signal. */
export function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  return refusalOf(pid, signal) === undefined
}

/** It needs no process table, and also answers in a sandbox, for a process that may not be signalled from there. */
export function exists(pid: number): boolean {
  return [undefined, 'EPERM'].includes(refusalOf(pid, 0))
}

function refusalOf(pid: number, signal: NodeJS.Signals | 0): string | undefined {
  try {
    process.kill(pid, signal)
    return undefined
  } catch (error) {
    return systemCode(error)
  }
}
