import {mkdtempSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {tempFolder} from './environment.js'

export async function withTempFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tempFolder(), 'oma-scratch-'))
  try {
    return await work(folder)
  } finally {
    rmSync(folder, {recursive: true, force: true})
  }
}
