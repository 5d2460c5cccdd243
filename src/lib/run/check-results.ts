import type {Outcome, OwnedRecord} from '../store/record.js'
import type {CheckRecord} from '../store/run.js'

// What the user and the agent are told when checks have failed.

const MAX_FINDINGS_TOLD = 40
const SUMMARY_LINES = 15

export function lastRoundOf({checks, owner}: OwnedRecord): CheckRecord[] {
  return checks.slice(owner.lastRound)
}

export function checkFailure(record: OwnedRecord): Outcome {
  const failures = failuresOf(record)
  const [first] = failures
  const heading = `${failures.length === 1 ? 'A check' : 'Checks'} failed: ${failures.map(({name}) => name).join(', ')}.`
  const evidence = first ? (evidenceOf(first) || first.message).split('\n').slice(-SUMMARY_LINES) : []
  return {status: 'failed', reason: 'check', message: [heading, ...evidence].join('\n')}
}

export function repairPrompt(record: OwnedRecord): string {
  return [
    'Your work does not pass these checks. They ran on the files as they are now, which may include changes that others made meanwhile.',
    ...failuresOf(record).map((check) => `## ${check.name}\n\n${check.message}\n\n${evidenceOf(check)}`.trim()),
    'Fix the cause. Do not weaken, skip or remove a check or a test. Then give your whole report again, since it replaces the last one.',
  ].join('\n\n')
}

function failuresOf(record: OwnedRecord): CheckRecord[] {
  return lastRoundOf(record).filter(({status}) => status === 'fail')
}

function evidenceOf({findings, output}: CheckRecord): string {
  const lines = findings
    .slice(0, MAX_FINDINGS_TOLD)
    .map(({file, line, message}) => `${file ? `${file}${line ? `:${line}` : ''}: ` : ''}${message}`)
  return output || lines.join('\n')
}
