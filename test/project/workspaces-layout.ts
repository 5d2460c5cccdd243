import {mkdirSync, mkdtempSync, rmSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {dirname, join, relative} from 'node:path'
import {detectWorkspace} from '../../src/lib/project/workspaces/detect.js'

const roots = []

/** Writes a repository. An object is written as JSON. */
export function layout(files) {
  const root = mkdtempSync(join(tmpdir(), 'oma-workspaces-'))
  roots.push(root)
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), {recursive: true})
    writeFileSync(join(root, file), typeof content === 'string' ? content : JSON.stringify(content))
  }
  return root
}

export function removeLayouts() {
  for (const root of roots.splice(0)) rmSync(root, {recursive: true, force: true})
}

export function library(...dependencies) {
  return {types: 'index.ts', dependencies: Object.fromEntries(dependencies.map((name) => [name, '*']))}
}

export function app(...dependencies) {
  return {scripts: {start: 'node .'}, dependencies: library(...dependencies).dependencies}
}

/** The detected folder, relative to the root. */
export async function detect(root, agent, standingIn = '.') {
  const {path} = await detectWorkspace({root, cwd: join(root, standingIn), agent})
  return relative(root, path).replaceAll('\\', '/') || '.'
}
