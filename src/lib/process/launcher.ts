import {type Launched, type LaunchOptions, launch} from './launch.js'
import {createShell, type Shell, type ShellOptions} from './shell.js'

/** Starts the programs of one run, each marked so that it can be found and ended with the run. */
export interface Launcher {
  launch(options: Omit<LaunchOptions, 'marker'>): Launched
  /** For checks and for setting a worktree up. */
  shell: Shell
}

export function createLauncher(options: ShellOptions): Launcher {
  return {launch: (command) => launch({...command, marker: options.marker}), shell: createShell(options)}
}
