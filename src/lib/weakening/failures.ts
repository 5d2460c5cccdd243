import {escapeRegExp} from '../base/text.js'
import {readOutput} from '../verify/parsers/read-output.js'
import {plainLines} from '../verify/trim.js'

// What the output of a failed check says about single tests.

const NO_FAILURE =
  /^\s*(?:[✓✔√▶]|ok\s|PASS\b|--- (?:PASS|SKIP)|=== \w|# Subtest)|\.\.\. (?:ok|skipped|ignored)| (?:PASSED|SKIPPED)\b/
const FAILED_ASSERTION =
  /assert(?:ion)?(?:Error|Failed| .*failed)|\bexpected\b.*\b(?:but|got|actual)\b|\b[1-9]\d* (?:failures?|failed|failing)\b|Failures: [1-9]/i

export class Failures {
  private readonly lines: string[]
  /** The failed tests, where oma can read the runner's output. */
  private readonly named: string[]
  private readonly isComplete: boolean

  constructor(output: string) {
    const lines = plainLines(output)
    const {problems, hasTests, doubt} = readOutput(lines, '', true)
    this.lines = lines.filter((line) => !NO_FAILURE.test(line))
    this.named = hasTests ? problems.map(({message}) => message) : []
    this.isComplete = hasTests && !doubt
  }

  /** A test that ran has failed, as opposed to tests that could not be built or loaded. */
  get hasFailedTest(): boolean {
    const isFile = (name: string): boolean => /\.\w{1,4}$/.test(name)
    return (this.isComplete && !this.named.every(isFile)) || this.lines.some((line) => FAILED_ASSERTION.test(line))
  }

  get lacksProgram(): boolean {
    return this.lines.some((line) => /^\S*sh: .*not found$/.test(line))
  }

  mentions(name: string): boolean {
    const pattern = patternFor(name)
    return (this.isComplete && !name.includes('.') ? this.named : this.lines).some((line) => pattern.test(line))
  }

  /** Whether some of these tests have failed, and none but them as far as can be told. */
  areAllAmong(names: string[]): boolean {
    const patterns = names.map(patternFor)
    return (
      names.some((name) => this.mentions(name)) &&
      this.named.every((failed) => patterns.some((pattern) => pattern.test(failed)))
    )
  }

  /** The words that could be paths. */
  get paths(): string[] {
    return [...new Set(this.lines.flatMap((line) => line.match(/[\w./-]{1,300}\.[a-z]{1,5}\b/g) ?? []))]
  }
}

/** Go prints a subtest's spaces as underscores, and a table of cases fills in the blanks of its name. */
function patternFor(name: string): RegExp {
  const parts = name.split(/%\w|\$\{[^}]*\}|\$\w+/).map((part) => escapeRegExp(part).replaceAll(' ', '[ _]'))
  return new RegExp(`(?<!\\w)${parts.join('.*')}(?!\\w)`)
}
