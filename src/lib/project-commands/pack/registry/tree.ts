import {OmaError} from '../../../base/errors.js'

export interface Entry {
  /** With forward slashes. Folders have no entry. */
  path: string
  /** False for a link, a device and the like. */
  isFile: boolean
  size: number
  executable: boolean
}

/** A folder or an archive. Nothing is ever unpacked to disk. */
export interface Tree {
  entries: Entry[]
  read(paths: string[]): Promise<Map<string, Buffer>>
}

/** Where in a registry the pack may lie, first match first. */
export const PACK_BASES = ['pack/', '.agents/', '']

export function refusal(message: string, code: 'invalid_input' | 'limit' = 'invalid_input'): OmaError {
  return new OmaError(code, message, 'Nothing was changed. Have the registry corrected, or name another with --from.')
}
