import {type FSWatcher, watch} from 'node:fs'

/** Undefined when the folder is gone or the system has no watch to spare. The feed's regular looks cover for that. */
export function watchFolder(folder: string, onName: (name: string | null) => void): FSWatcher | undefined {
  try {
    return watch(folder, (_kind, name) => onName(name)).on('error', () => onName(null))
  } catch {
    return undefined
  }
}
