import {readFileSync} from 'node:fs'
import {BUILT_IN_VENDORS} from '../../src/lib/vendors/built-in.js'

export const CAPTURES = new URL('../fixtures/captures/', import.meta.url)

export function adapter(vendor: string) {
  return BUILT_IN_VENDORS.find(({name}) => name === vendor)
}

export function captureLines(name: string) {
  return readFileSync(new URL(`${name}.jsonl`, CAPTURES), 'utf8')
    .trim()
    .split('\n')
}

/** Feeds lines, or objects as JSON lines, to a new reader. */
export function read(vendor: string, lines: unknown[], earlier = undefined) {
  const reader = adapter(vendor).createReader(earlier)
  const results = lines.map((line) => reader.stdout(typeof line === 'string' ? line : JSON.stringify(line)))
  const events = results.flatMap((result) => result ?? [])
  const all = (type: string) => events.filter((event) => event.type === type)
  return {
    reader,
    results,
    all,
    verdict: events.findLast(({type}) => type === 'success' || type === 'failure'),
    usage: all('usage').at(-1)?.usage,
    refused: all('tool_result')
      .filter(({outcome}) => outcome === 'refused')
      .map(({kind}) => kind),
  }
}

export function readCapture(name: string) {
  return read(name.split('-')[0], captureLines(name))
}
