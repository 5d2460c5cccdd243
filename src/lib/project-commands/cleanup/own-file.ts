import type {Stats} from 'node:fs'

export const ANOTHER_USERS = 'it belongs to another user'

/** Asked of root too, whom the system would let delete anything. */
export function isOwnFile(file: Stats): boolean {
  return file.uid === process.getuid?.()
}
