import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {readManifest} from '../../project/workspaces/documents.js'
import {covers} from './ignored.js'

const ENTRY_FIELDS = ['main', 'module', 'browser', 'types', 'typings', 'exports', 'bin']

/** The ignored paths, such as `dist/`, that hold the entry points of these packages. */
export async function buildOutputOf(packages: string[], worktree: string, ignored: string[]): Promise<string[]> {
  const output: string[] = []
  for (const folder of packages) {
    const path = join(worktree, folder, 'package.json')
    if (!existsSync(path)) continue
    const manifest = await readManifest(path)
    const entryPoints = ENTRY_FIELDS.flatMap((field) => stringsIn(manifest[field])).map((file) => join(folder, file))
    output.push(...ignored.filter((entry) => entryPoints.some((file) => covers(entry, file))))
  }
  return output
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : []
}
