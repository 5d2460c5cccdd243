import {messageOf} from '../base/errors.js'
import {oneLine} from '../base/text.js'
import {parseLine} from '../vendors/common/json.js'
import type {VendorEvent} from '../vendors/contract.js'
import type {Check, Subject} from './check.js'

const PLAIN_LINES = ['A new version is available.', 'Retry after HTTP 429, and log in again after a 401.']
const JUNK_LINES = [
  '',
  ' ',
  '\0\ufffd',
  '{',
  '{}',
  '[]',
  'null',
  '7',
  '"text"',
  '{"type":null}',
  '{"type":"constructor"}',
]
const WRONG_VALUES = [undefined, null, -1, 'text', [null], {}]
/** Keeps a long recording quick to check. */
const MAX_DAMAGED_LINES = 2000

export const READER_CHECKS: Check[] = [leavesPlainText, survivesJunk]

function* leavesPlainText({adapter}: Subject): Iterable<string> {
  const isVerdict = ({type}: VendorEvent): boolean => type === 'success' || type === 'failure'
  for (const line of PLAIN_LINES) {
    if (adapter.createReader().stdout(line) !== undefined) {
      yield "stdout claims a line of plain text. Return undefined for what is not in the vendor's format, so that oma shows it."
    }
    if (adapter.createReader().stderr?.(line).some(isVerdict)) {
      yield `stderr takes "${line}" for a verdict. Match only the vendor's own wording.`
    }
  }
}

function* survivesJunk({adapter, recordings}: Subject): Iterable<string> {
  const recorded = recordings.map(({stdout}) => [...new Set(stdout.split('\n'))])
  for (const lines of [JUNK_LINES, ...recorded.map((real) => real.flatMap(withDamage).slice(0, MAX_DAMAGED_LINES))]) {
    const reader = adapter.createReader()
    for (const line of lines) {
      try {
        reader.stdout(line)
        reader.stderr?.(line)
      } catch (error) {
        yield `The reader must cope with any line, since formats change, but not so with ${JSON.stringify(oneLine(line, 300))}. ${messageOf(error)}`
        return
      }
    }
    reader.exit?.(1)
  }
}

/** The line cut short, then with each field missing or of a wrong type, and then whole, for the lines that follow. */
function withDamage(line: string): string[] {
  const damaged = damagedCopies(parseLine(line)).map((copy) => JSON.stringify(copy))
  return [line.slice(0, line.length / 2), ...damaged, line]
}

function damagedCopies(value: unknown): unknown[] {
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, field]) =>
    [...WRONG_VALUES, ...damagedCopies(field)].map((wrong) =>
      Object.assign(Array.isArray(value) ? [...value] : {...value}, {[key]: wrong}),
    ),
  )
}
