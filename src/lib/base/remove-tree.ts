import {chmodSync, readdirSync} from 'node:fs'
import {rm} from 'node:fs/promises'
import {join} from 'node:path'
import {systemCode} from './errors.js'

/** Also removes read-only folders, such as those of Go's module cache. */
export async function removeTree(folder: string): Promise<void> {
  try {
    await rm(folder, {recursive: true, force: true})
  } catch (error) {
    if (systemCode(error) !== 'EACCES') throw error
    makeWritable(folder)
    await rm(folder, {recursive: true, force: true, maxRetries: 2})
  }
}

function makeWritable(folder: string): void {
  try {
    chmodSync(folder, 0o700)
    for (const entry of readdirSync(folder, {withFileTypes: true}))
      if (entry.isDirectory()) makeWritable(join(folder, entry.name))
  } catch (error) {
    // The first removal may still be at work in other folders.
    if (systemCode(error) !== 'ENOENT') throw error
  }
}
