import {Config} from '@oclif/core/config'
import {run} from '@oclif/core/run'
import {settings} from '@oclif/core/settings'
import {messageOf} from './lib/base/errors.js'
import {inPackage} from './lib/base/package-root.js'
import {refuseNativeWindows} from './lib/base/platform.js'
import {printable} from './lib/base/text.js'
import {hasRunPluginHooks, pluginBehind} from './lib/cli/plugins.js'
import {reportError} from './lib/cli/report-error.js'
import {routeArguments} from './lib/cli/route.js'

/** oclif's own handler calls `process.exit`, which cuts piped output short, so this one only sets the exit code. */
export async function main(typed: string[]): Promise<void> {
  settings.enableAutoTranspile = false
  // Agents go on when nobody reads the progress any more.
  process.stderr.on('error', () => {})
  let argv = typed
  process.on('uncaughtException', (error) => {
    const plugin = pluginBehind(error)
    // What a plugin left running in the background must not take other vendors' runs down with it.
    if (plugin)
      return void process.stderr.write(printable(`Warning: The plugin ${plugin} failed: ${messageOf(error)}\n`))
    // On stderr whatever the format, since the fault may be that stdout cannot be written. The watcher ends the agents.
    process.exit(reportError(error, ['', '--output=text']))
  })
  try {
    refuseNativeWindows()
    const config = await Config.load(inPackage())
    if (typed[0] === '--version' || typed[0] === '-V') process.stdout.write(`${config.version}\n`)
    else {
      argv = routeArguments(typed, config)
      await run(argv, config)
    }
  } catch (error) {
    process.exitCode = reportError(error, argv)
  }
  exitOnceFlushed()
}

/** A plugin can leave a timer or a socket open, which must not keep a finished command alive. */
function exitOnceFlushed(): void {
  if (!hasRunPluginHooks()) return
  process.stdout.write('', () => process.stderr.write('', () => process.exit()))
}
