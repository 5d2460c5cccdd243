import {join} from 'node:path'
import {plural} from '../base/text.js'
import {type CheckResult, type Problem, verdict} from './check-result.js'
import {readSource} from './files.js'
import {essenceOf, Lines, lineAfter, lineBefore} from './lines.js'
import type {Scanner} from './scanners/scanner.js'

const MAX_START = 120

export interface Scan {
  /** One for each scanner, in their order. */
  outcomes: CheckResult[]
  secrets: Set<string>
}

interface Tally {
  scanner: Scanner
  read: number
  problems: Problem[]
  unread: Problem[]
}

/** Reads each file once, for all scanners. */
export function scanFiles(workspace: string, files: string[], scanners: Scanner[]): Scan {
  const secrets = new Set<string>()
  const tallies = scanners.map((scanner): Tally => ({scanner, read: 0, problems: [], unread: []}))
  const folder = join(workspace, '/')
  for (const file of files) {
    const text = readSource(folder + file)
    if (text === '') continue
    let lines: Lines | undefined
    for (const tally of tallies) {
      if (!tally.scanner.reads(file)) continue
      if (text === undefined) {
        tally.unread.push({file, line: null, message: 'Too large to read, or not readable'})
        continue
      }
      tally.read++
      let onLine: Map<number, Problem> | undefined
      for (const {offset, message, secret} of tally.scanner.scan(text, file)) {
        if (secret) secrets.add(secret)
        lines ??= new Lines(text)
        onLine ??= new Map()
        const line = lines.numberAt(offset)
        // One finding for a line. A second secret on it still makes it another finding than it was.
        const earlier = onLine.get(line)
        if (earlier) {
          earlier.identity += secret ?? ''
          continue
        }
        const [start, end] = [lineBefore(text, offset), lineAfter(text, offset)]
        // A long start would hide the hit, and may begin in the middle of a secret.
        const shown = message ?? (start.length > MAX_START ? `…${end}` : start + end)
        const problem = {file, line, message: shown, identity: secret ?? essenceOf(start + end)}
        onLine.set(line, problem)
        tally.problems.push(problem)
      }
    }
  }
  return {outcomes: tallies.map(judge), secrets}
}

function judge({scanner: {name, noun, tolerance}, read, problems, unread}: Tally): CheckResult {
  if (problems.length > 0) {
    const files = new Set(problems.map(({file}) => file)).size
    const message = `${plural(problems.length, noun)} in ${plural(files, 'file')}.`
    return verdict(name, problems.length > tolerance ? 'fail' : 'warn', message, problems)
  }
  if (unread.length > 0 && tolerance === 0) {
    return verdict(name, 'warn', `None in ${plural(read, 'file')}; ${unread.length} more could not be read.`, unread)
  }
  return read > 0
    ? verdict(name, 'pass', `None in ${plural(read, 'file')}.`)
    : verdict(name, 'skip', 'No file to read.')
}
