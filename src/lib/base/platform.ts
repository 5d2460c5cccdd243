import {OmaError} from './errors.js'

/** Without this, the lack of `/bin/sh`, signals and process groups would show as programs that are "not installed". */
export function refuseNativeWindows(): void {
  if (process.platform !== 'win32') return
  throw new OmaError('unsupported', 'oma does not run on native Windows. Install and run it inside WSL.', '')
}
