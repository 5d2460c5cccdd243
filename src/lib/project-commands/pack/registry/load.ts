import {mkdirSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {messageOf, OmaError} from '../../../base/errors.js'
import {inPackage} from '../../../base/package-root.js'
import {withTempFolder} from '../../../base/temp-folder.js'
import {loadConfig, VENDOR_CONFIG_FILE} from '../../../project/config.js'
import {CONFIG_FILE} from '../../../project/root.js'
import {AGENTS_DIR, isAgentFile, type Pack} from '../layout.js'
import {ROLES} from '../presets.js'
import {folderTree} from './folder.js'
import {readPack} from './read-pack.js'
import type {Source} from './source.js'
import {refusal} from './tree.js'

/** The whole pack in memory, checked. Without a source it is the one inside oma. */
export async function loadPack(source: Source | undefined, root: string, signal: AbortSignal): Promise<Pack> {
  if (!source) return bundledPack()
  const {kind, location, label} = source
  return withTempFolder(async (scratch) => {
    // Loaded late, so that the usual update does without tar.
    const tree =
      kind === 'folder'
        ? folderTree(location)
        : await (await import('./fetch.js')).fetchTree(source, kind, {root, scratch, signal})
    const pack = await readPack(tree, label)
    checkSettings(pack, scratch)
    return pack
  }).catch((error: unknown) => {
    throw error instanceof OmaError && !signal.aborted ? error.at(label) : error
  })
}

/** Only the role agents are copied. The others are oma's tools, and vendors have their own of those names. */
async function bundledPack(): Promise<Pack> {
  const pack = await readPack(folderTree(inPackage()), null)
  const roleFiles = ROLES.map((role) => `agents/${role}.md`)
  return {...pack, files: new Map([...pack.files].filter(([path]) => !isAgentFile(path) || roleFiles.includes(path)))}
}

/** A config that does not load would stop every command, the next update included. */
function checkSettings({files}: Pack, scratch: string): void {
  for (const path of [CONFIG_FILE, VENDOR_CONFIG_FILE]) {
    const file = files.get(path.slice(AGENTS_DIR.length + 1))
    if (!file) continue
    mkdirSync(dirname(join(scratch, path)), {recursive: true})
    writeFileSync(join(scratch, path), file.content)
  }
  try {
    loadConfig(scratch)
  } catch (error) {
    throw refusal(messageOf(error).replace(/^.*?\.agents\//, ''))
  }
}
