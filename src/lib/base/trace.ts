import createDebug from 'debug'

/** Each writes to stderr when `DEBUG` matches its name, as `DEBUG=oma*` does. */
export const trace = {
  process: createDebug('oma:process'),
  phase: createDebug('oma:phase'),
  lock: createDebug('oma:lock'),
  error: createDebug('oma:error'),
}

/** Returns a function that gives the time since this call, such as `12 ms`. */
export function stopwatch(): () => string {
  const started = performance.now()
  return () => `${Math.round(performance.now() - started)} ms`
}
