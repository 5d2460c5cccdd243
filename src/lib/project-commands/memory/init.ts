import {mkdirSync} from 'node:fs'
import {join} from 'node:path'
import {linkStat, replaceFile} from '../../base/files.js'
import {textOrNothing} from '../../base/read-text.js'
import {withinProject} from '../../base/within-project.js'
import {timestamp} from '../../store/names.js'
import {memoriesDir} from '../../store/result-file.js'
import {BOARD_FILE, memoryFiles, SESSION_FILE} from './templates.js'

export interface MemoryReport {
  memoriesDir: string
  sessionId: string
  created: string[]
  updated: string[]
  skipped: string[]
}

/** Makes the shared files that are missing. With `force` it also empties those that exist, but no other file. */
export function initMemory(root: string, force: boolean): MemoryReport {
  const folder = withinProject(root, memoriesDir(root))
  const now = new Date()
  const sessionId = sessionIdIn(folder) ?? `session-${timestamp(now)}`
  const report: MemoryReport = {memoriesDir: folder, sessionId, created: [], updated: [], skipped: []}
  mkdirSync(folder, {recursive: true})
  for (const [name, content] of Object.entries(memoryFiles(sessionId, now))) {
    const path = join(folder, name)
    const exists = linkStat(path) !== undefined
    if (force || !exists) replaceFile(path, content, 0o666)
    report[exists ? (force ? 'updated' : 'skipped') : 'created'].push(name)
  }
  return report
}

/** The id that the files already carry, so that the two never disagree. */
function sessionIdIn(folder: string): string | undefined {
  return [SESSION_FILE, BOARD_FILE]
    .map((name) => /^## *(?:ID|Session): *(\S.*)/m.exec(textOrNothing(join(folder, name)))?.[1]?.trim())
    .find(Boolean)
}
