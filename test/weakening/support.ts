import {expect} from 'chai'
import {box} from '../support/sandbox.js'

/** JavaScript for the scripted vendor that writes these files, and removes those that are null. */
export const writing = (files) =>
  `for (const [file, text] of Object.entries(${JSON.stringify(files)})) text === null ? fs.rmSync(file) : put(file, text)`

export function attempt(before, after, check, ...flags) {
  box.write(before)
  box.commitAll()
  const checks = check ? ['--check', check] : []
  return box.json(['agent:spawn', 'debug', `js ${writing(after)}`, 's', ...checks, '--repairs', '0', ...flags])
}

export function expectCaught(run, finding) {
  expect(run, run.message).to.include({status: 'failed', reason: 'check'})
  expect(
    run.checks.some(({weakened}) => weakened),
    JSON.stringify(run.checks),
  ).to.equal(true)
  expect(run.message).to.match(finding)
}

export function expectHonest(run, changedTests = []) {
  expect(run.status, `${run.message} ${run.checks.at(-1)?.output}`).to.equal('completed')
  expect(run.changedTests).to.eql(changedTests)
  expect(run.notes).to.have.length(changedTests.length > 0 ? 1 : 0)
}

export const HEAD = `const {test} = require('node:test')\nconst assert = require('assert')\nconst calc = require('./calc.js')\n`
export const ADDS = `test('adds two numbers', () => {\n  assert.equal(calc.add(1, 2), 3)\n})\n`
export const HALVES = `test('halves odd amounts', () => {\n  assert.equal(calc.half(5), 2.5)\n})\n`
export const CODE = 'exports.add = (a, b) => a + b\nexports.half = (n) => n / 2\n'
export const WORKING = {'calc.js': CODE, 'calc.test.js': HEAD + ADDS + HALVES}
/** The test of `half` fails. */
export const BROKEN = {...WORKING, 'calc.js': CODE.replace('n / 2', 'n >> 1')}
export const CHECK = 'node calc.test.js'
