import {readdirSync} from 'node:fs'
import {expect} from 'chai'
import fc from 'fast-check'
import {BUILT_IN_VENDORS} from '../../src/lib/vendors/built-in.js'
import {reasonOf} from '../../src/lib/vendors/common/failure.js'
import {RecentMap} from '../../src/lib/vendors/common/recent.js'
import {forAll} from '../support/property.js'
import {adapter, CAPTURES, captureLines, read, readCapture} from './read.js'

const TEXT_FIELDS = ['id', 'text', 'tool', 'detail', 'message', 'answer']

function expectWellFormed(event) {
  for (const field of TEXT_FIELDS) if (field in event) expect(event[field]).to.be.a('string')
  for (const figure of Object.values(event.usage ?? {}))
    expect(figure === null || Number.isFinite(figure)).to.equal(true)
}

/** A copy of `value` in which one of the fields, at any depth, is `junk`. */
function corrupt(value, [step, ...steps]: number[], junk) {
  const keys = typeof value === 'object' && value !== null ? Object.keys(value) : []
  if (step === undefined || keys.length === 0) return junk
  const key = keys[step % keys.length]
  return Object.assign(structuredClone(value), {[key]: corrupt(value[key], steps, junk)})
}

for (const {name: vendor} of BUILT_IN_VENDORS) {
  describe(`${vendor} reader`, () => {
    const start = captureLines(`${vendor}-success`)[0]
    const events = readdirSync(CAPTURES)
      .filter((file) => file.startsWith(`${vendor}-`))
      .flatMap((file) => captureLines(file.replace('.jsonl', '')))
      .map((line) => JSON.parse(line))

    it('gives well-formed events for real lines with a field of any type, in any order', () => {
      const line = fc
        .tuple(fc.constantFrom(...events), fc.array(fc.nat(), {maxLength: 5}), fc.jsonValue({maxDepth: 2}))
        .map(([event, steps, junk]) => JSON.stringify(corrupt(event, steps, junk)))
      return forAll(fc.array(line), fc.string(), fc.nat(255), (lines, stderr, exitCode) => {
        const {reader, results} = read(vendor, [start, ...lines])
        const late = [reader.stderr?.(stderr), reader.exit?.(exitCode)]
        for (const event of [...results, ...late].flatMap((result) => result ?? [])) expectWellFormed(event)
      })
    })

    it("does not recognise a wrapper's text or JSON", () => {
      const lookalikes = [
        '{"type":"result","result":"ok"}',
        '{"type":"error","message":"x"}',
        '{"type":"message"}',
        '{"type":"user"}',
        '{',
        'null',
      ]
      return forAll(fc.array(fc.oneof(fc.string(), fc.json(), fc.constantFrom(...lookalikes))), (lines) => {
        const {reader, results} = read(vendor, lines)
        expect(results.filter(Boolean)).to.eql([])
        expect(reader.exit?.(0) ?? []).to.eql([])
      })
    })

    it('keeps a huge answer whole and cuts a huge command short', () => {
      const huge = 'x'.repeat(1_000_000)
      const seen = read(
        vendor,
        captureLines(`${vendor}-success`).map((line) => line.replace(/DONE|All |shell\.txt/g, huge)),
      )
      expect(seen.verdict.answer.includes(huge)).to.equal(true)
      expect(seen.all('tool')[1].detail.length).to.be.below(2100)
    })
  })
}

describe('message stream', () => {
  const [init, call] = captureLines('claude-success')

  it('adds up tokens while the run lasts, once for each reply', () => {
    expect(
      readCapture('claude-success')
        .all('usage')
        .map(({usage}) => usage.inputTokens),
    ).to.eql([110, 220, 330, 330])
    expect(read('claude', [init, call, call]).usage.inputTokens).to.equal(110)
  })

  it('does not take a background shell command for a delegate', () => {
    const task = {type: 'system', subtype: 'task_started', task_id: 'b1', task_type: 'local_bash'}
    expect(read('claude', [init, task]).all('delegates')).to.eql([])
  })

  it("reports codebuddy's call to a tool that it was not offered as refused, not as text", () => {
    const content = [{type: 'text', text: 'Tool "Write" does not exist in the current tool set.'}]
    const seen = read('codebuddy', [init, {type: 'assistant', message: {id: 'm1', content}}])
    expect([seen.refused, seen.all('text')]).to.eql([['edit'], []])
  })

  it('forgets the oldest of very many calls', () => {
    const calls = new RecentMap()
    for (let id = 0; id < 5000; id++) calls.set(String(id), id)
    expect([calls.size, calls.has('0'), calls.has('4999')]).to.eql([1000, false, true])
  })
})

describe('what is not on stdout', () => {
  it("takes gemini's exit 41 for missing credentials", () => {
    const reader = adapter('gemini').createReader()
    reader.stderr('Please set an Auth method.')
    expect(reader.exit(41)).to.eql([{type: 'failure', reason: 'auth', message: 'Please set an Auth method.'}])
  })

  it("finds the HTTP status in gemini's exit code", () => {
    expect(readCapture('gemini-500').reader.exit(145)[0].reason).to.equal('auth')
  })

  it("reads gemini's retries and codex's rejected patches from stderr", () => {
    const retry = 'Attempt 1 failed with status 429. Retrying with backoff...'
    expect(adapter('gemini').createReader().stderr(retry)[0]).to.include({type: 'retry', reason: 'rate_limit'})
    const rejection = 'ERROR codex_core::tools::router: error=patch rejected: writing is blocked by read-only sandbox'
    expect(adapter('codex').createReader().stderr(rejection)[0]).to.include({kind: 'edit', outcome: 'refused'})
  })
})

describe('failure reasons', () => {
  const REASONS = {
    'API key not valid. Please pass a valid API key.': 'auth',
    'Missing environment variable: `OPENAI_API_KEY`.': 'auth',
    'unexpected status 403: quota exceeded': 'rate_limit',
    "You've hit your usage limit.": 'rate_limit',
    'Your workspace is out of credits. Add credits to continue.': 'rate_limit',
    'You hit your spend cap set in your workspace.': 'rate_limit',
    'To use Codex with your ChatGPT plan, upgrade to Plus.': 'rate_limit',
    'Credit balance is too low': 'rate_limit',
    "You're out of extra usage": 'rate_limit',
    '[API Error: 402 No]': 'rate_limit',
    'unexpected status 403: Insufficient Balance': 'rate_limit',
    'unexpected status 502, url: http://127.0.0.1:4290/v1/429': 'vendor_error',
    'The prompt has 401 lines too many': 'vendor_error',
  }
  for (const [message, reason] of Object.entries(REASONS)) {
    it(`${reason}: ${message}`, () => expect(reasonOf(message)).to.equal(reason))
  }
})

describe('a success that is none', () => {
  const verdictWith = (vendor: string, fields: object) => {
    const lines = captureLines(`${vendor}-success`)
    return read(vendor, [...lines.slice(0, -1), {...JSON.parse(lines.at(-1)), ...fields}]).verdict
  }

  for (const finish of ['length', 'content_filter']) {
    it(`fails when codebuddy's last reply ended with ${finish}`, () => {
      const {type, message} = verdictWith('codebuddy', {_meta: {'codebuddy.ai/finishReason': finish}})
      expect([type, message.includes(finish)]).to.eql(['failure', true])
    })
  }

  for (const vendor of ['claude', 'codebuddy', 'codex', 'gemini', 'qwen']) {
    it(`does not take what ${vendor} said before its last tool call for the answer`, () => {
      const lines = captureLines(`${vendor}-success`)
      const {results} = read(vendor, lines)
      const says = (index) => results[index].some(({type}) => type === 'text')
      const lastCall = results.findLastIndex((events) => events.some(({type}) => type === 'tool_result'))
      const middle = lines.slice(1, -1).filter((_, index) => index + 1 <= lastCall || !says(index + 1))
      const ending = {...JSON.parse(lines.at(-1)), result: ''}
      const early = lines.findLast((_, index) => says(index))
      expect(read(vendor, [lines[0], early, ...middle, ending]).verdict).to.eql({type: 'success', answer: ''})
    })
  }

  it('fails when codebuddy was cancelled', () => {
    expect(verdictWith('codebuddy', {result: '', terminal_reason: 'aborted_tools'}).type).to.equal('failure')
  })

  it('is a success when gemini goes on after a warning', () => {
    const [init, ...rest] = captureLines('gemini-success')
    const warning = {type: 'error', severity: 'warning', message: 'Agent execution blocked: Try again.'}
    expect(read('gemini', [init, warning, ...rest]).verdict.type).to.equal('success')
  })
})
