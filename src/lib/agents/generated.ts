import {createHash} from 'node:crypto'

// A file that agent:sync wrote carries a checksum of the rest of itself. So no state file is needed, and the proof
// that nobody edited it survives a clone.

const MARK = /^# Written by oma agent:sync from (".*")\. Edit that file instead\. Checksum ([0-9a-f]{16})\n/m

export interface Mark {
  /** The definition's path, from the project root or the home folder. */
  source: string
  isEdited: boolean
}

export function addMark(content: string, source: string): string {
  // Some vendors end the front matter at any three dashes.
  const quoted = JSON.stringify(source).replaceAll('--', '-\\u002d')
  const mark = `# Written by oma agent:sync from ${quoted}. Edit that file instead. Checksum ${checksum(content)}\n`
  const at = content.startsWith('---\n') ? 4 : 0
  return content.slice(0, at) + mark + content.slice(at)
}

/** Undefined for a file that oma did not write. */
export function readMark(content: string): Mark | undefined {
  const found = MARK.exec(content.slice(0, 5000))
  if (!found || found.index > 4) return undefined
  const rest = content.slice(0, found.index) + content.slice(found.index + found[0].length)
  return {source: (found[1] as string).slice(1, -1).replaceAll('\\u002d', '-'), isEdited: checksum(rest) !== found[2]}
}

function checksum(content: string): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 16)
}
