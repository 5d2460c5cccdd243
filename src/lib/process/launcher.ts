import type {Variables} from '../base/environment.js'
import {type Launched, type LaunchOptions, launch} from './launch.js'
import {createShell, type Shell, type ShellOptions} from './shell.js'

/** Starts the programs of one run, each marked so that it can be found and ended with the run. */
export interface Launcher {
  launch(options: Omit<LaunchOptions, 'marker'>): Launched
  /** For checks and for setting a worktree up. */
  shell: Shell
}

export interface LauncherOptions extends ShellOptions {
  /** For every program, under those that it is given itself. */
  env?: Variables
}

export function createLauncher({env: common, ...options}: LauncherOptions): Launcher {
  const shell = createShell(options)
  return {
    launch: (command) => launch({...command, env: {...common, ...command.env}, marker: options.marker}),
    shell: (command, cwd, env) => shell(command, cwd, {...common, ...env}),
  }
}
