import {mkdirSync, mkdtempSync, readFileSync, statSync, writeFileSync} from 'node:fs'
import {basename, join} from 'node:path'
import {replaceFile} from '../base/files.js'

export interface StateCopy {
  path: string
  /** Replaces the file by its copy, unless someone else has changed the file in the meantime. */
  writeBack(): void
}

/**
 * A private copy of a vendor's file, to be mounted over it. The file's folder is read-only, so the vendor can neither
 * lock the file nor rename a draft over it. It then writes in place, and parallel runs would tear the user's own file.
 * Undefined when the file cannot be copied; it then stays read-only.
 */
export function copyState(file: string, scratch: string): StateCopy | undefined {
  try {
    const original = readFileSync(file)
    mkdirSync(scratch, {recursive: true, mode: 0o700})
    const path = join(mkdtempSync(join(scratch, 'state-')), basename(file))
    writeFileSync(path, original, {mode: 0o600})
    return {path, writeBack: () => writeBack(file, path, original)}
  } catch {
    return undefined
  }
}

function writeBack(file: string, copy: string, original: Buffer): void {
  try {
    const changed = readFileSync(copy)
    if (!changed.equals(original) && readFileSync(file).equals(original))
      replaceFile(file, changed, statSync(file).mode & 0o777)
  } catch {
    // The file stays as it was, which the vendor can work with.
  }
}
