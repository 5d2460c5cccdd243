import {createHash} from 'node:crypto'
import {existsSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import * as z from 'zod/mini'
import {inPackage} from '../../base/package-root.js'
import {AGENTS_DIR, isPackPath, MANIFEST_FILE} from './layout.js'
import {PRESET_NAMES, STACKS} from './presets.js'

const manifestSchema = z.object({
  format: z.literal(1),
  version: z.nullable(z.string()),
  source: z.nullable(z.string()),
  preset: z.enum(PRESET_NAMES),
  stack: z.enum(STACKS),
  skills: z.array(z.string()),
  // An update removes files by these paths, and the manifest may have come with a clone.
  files: z.record(z.string().check(z.refine(isPackPath)), z.string()),
})

/** What oma installed, with each file's checksum at that time. It is committed, so it holds no date. */
export type Manifest = z.output<typeof manifestSchema>

export function readManifest(root: string): Manifest | 'absent' | 'damaged' {
  const path = join(root, AGENTS_DIR, MANIFEST_FILE)
  if (!existsSync(path)) return 'absent'
  try {
    return manifestSchema.parse(JSON.parse(readFileSync(path, 'utf8')))
  } catch {
    return 'damaged'
  }
}

export function checksumOf(content: Buffer): string {
  return createHash('sha256').update(content).digest('hex')
}

export function bundledVersion(): string {
  return JSON.parse(readFileSync(inPackage('package.json'), 'utf8')).version
}
