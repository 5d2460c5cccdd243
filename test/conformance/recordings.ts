import {readFileSync} from 'node:fs'

export function capture(name: string) {
  return readFileSync(new URL(`../fixtures/captures/${name}.jsonl`, import.meta.url), 'utf8')
}

/** A completed run and two failed ones of a real vendor. */
export function recordingsOf(vendor: string, answer: string, usage: object) {
  const recorded = (name: string) => ({name, stdout: capture(`${vendor}-${name}`)})
  return [
    {...recorded('success'), expect: {status: 'completed', answer, usage}},
    {...recorded('401'), exitCode: 1, expect: {status: 'failed', reason: 'auth'}},
    {...recorded('500'), exitCode: 1, expect: {status: 'failed', reason: 'vendor_error'}},
  ]
}
