import {appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {linkStat} from '../base/files.js'
import {isInside} from '../base/paths.js'

// No commit holds `.serena/memories`, so its files travel in the job and in the report.

/** Each file's content in base64, by its path in the folder. */
export type Memories = Record<string, string>

const RESULT_FILE = /^result-[^/]*\.md$/

export function readMemories(folder: string, {withResults}: {withResults: boolean}): Memories {
  const names = linkStat(folder) ? readdirSync(folder, {recursive: true, encoding: 'utf8'}) : []
  const files = names.filter(
    (name) =>
      linkStat(join(folder, name))?.isFile() && name !== '.gitignore' && (withResults || !name.startsWith('result-')),
  )
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), 'base64')]))
}

export function changedMemories(folder: string, given: Memories): Memories {
  return Object.fromEntries(
    Object.entries(readMemories(folder, {withResults: true})).filter(([name, content]) => given[name] !== content),
  )
}

/** `given` is what the writer started from. A file that someone else has changed since gets the new one beside it. */
export function writeMemories(folder: string, memories: Memories, given: Memories = {}): void {
  const present = readMemories(folder, {withResults: false})
  for (const [name, content] of Object.entries(memories).filter(([each]) => isInside(join(folder, each), folder))) {
    const path = join(folder, name)
    mkdirSync(dirname(path), {recursive: true})
    if (RESULT_FILE.test(name)) appendFileSync(path, `\n${Buffer.from(content, 'base64')}`)
    else writeFileSync(present[name] === given[name] ? path : `${path}.from-worker-${Date.now()}`, content, 'base64')
  }
}
