import type {LaunchOptions} from './launch.js'

export type Command = Omit<LaunchOptions, 'marker'>

/** What stands between a launcher and its programs to limit where they write. `sandbox/` has the real one. */
export interface Confinement {
  allowWrites(folders: string[]): void
  /** The command to start in place of this one. */
  confine(command: Command, role: 'vendor' | 'shell'): Command
}

export const UNCONFINED: Confinement = {allowWrites: () => {}, confine: (command) => command}
