import {mkdirSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {messageOf, OmaError, systemCode} from '../base/errors.js'
import {displayPath} from '../base/files.js'
import {timestamp} from '../runs/names.js'
import {type Comparison, currentOf, type Retro} from './retro.js'

/** What git cannot tell. */
export interface RetroNotes {
  mood: string
  summary: string
  notableEvents: string[]
  keyLearnings: string[]
  nextSteps: string[]
}

/** Writes `YYYY-MM-DD-N.json` with the first free number, and returns its path. */
export function saveRetro(root: string, report: Retro | Comparison, notes: RetroNotes): string {
  const folder = join(root, '.serena', 'retrospectives')
  const retro = currentOf(report)
  const day = timestamp().replace(/^(\d{4})(\d\d)(\d\d).*/, '$1-$2-$3')
  const comparison = 'delta' in report && {previous: report.previous, delta: report.delta}
  const content = {...notes, filesChanged: retro.hotspots.map(({file}) => file), ...retro, ...comparison}
  try {
    mkdirSync(folder, {recursive: true})
    for (let number = 1; ; number++) {
      const id = `${day}-${number}`
      const path = join(folder, `${id}.json`)
      if (createFile(path, `${JSON.stringify({id, ...content}, null, 2)}\n`)) return path
    }
  } catch (error) {
    throw new OmaError(
      'storage',
      `Cannot save the retro in ${displayPath(folder)}: ${messageOf(error)}.`,
      `Make it a folder that you may write in. Your answers were: ${JSON.stringify(notes)}`,
    )
  }
}

function createFile(path: string, content: string): boolean {
  try {
    writeFileSync(path, content, {flag: 'wx'})
    return true
  } catch (error) {
    if (systemCode(error) === 'EEXIST') return false
    throw error
  }
}
