import type {Checks} from '../landing/land.js'
import type {Shell} from '../process/shell.js'
import {loadConfig, type ProjectConfig} from '../project/config.js'
import type {RunSettings} from '../project/task-settings.js'
import type {CheckRecord, Outcome, Run} from '../store/record.js'
import type {Check} from '../verify/report.js'
import {trimOutput} from '../verify/trim.js'
import type {Site} from './site.js'

const MAX_FINDINGS_TOLD = 40

export interface GateSetting {
  root: string
  settings: Pick<RunSettings, 'checks' | 'verify' | 'scope'>
  /** The run, for its attempt, its answer and the results so far. */
  record: Run
  site: Site
  shell: Shell
  onStart(name: string): void
  onRepair?(): void
  onResults(results: CheckRecord[]): void
}

export function hasChecks({checks, verify, scope}: GateSetting['settings']): boolean {
  return checks.length > 0 || verify || scope !== null
}

/** The checks that a run's work must pass. */
export class Gate implements Checks {
  /** Of the last time. */
  private failures: Check[] = []
  private readonly setting: GateSetting
  /** Read before the agent starts, so that it cannot change its own checks. */
  private readonly config: ProjectConfig

  constructor(setting: GateSetting) {
    this.setting = setting
    this.config = loadConfig(setting.root)
  }

  passedTree(): string | null {
    const {checks} = this.setting.record
    const tree = checks.at(-1)?.tree ?? null
    const lastRound = checks.slice(checks.findLastIndex(({name}) => name === checks[0]?.name))
    return lastRound.some(({status}) => status === 'fail') ? null : tree
  }

  /** Runs every check, so that one repair can mend all that is wrong. */
  async pass(): Promise<boolean> {
    const {settings, site, record, onResults} = this.setting
    const before = settings.checks.length + Number(settings.verify) > 1 ? await site.tree() : undefined
    let results = await this.runAll()
    // A check such as a formatter can change files, and those are what must have passed.
    let tree = await site.tree()
    if (before !== undefined && tree !== before && results.every(({status}) => status !== 'fail')) {
      results = await this.runAll()
      tree = await site.tree()
    }
    onResults(results.map((result) => ({attempt: record.attempts, tree, ...result})))
    this.failures = results.filter(({status}) => status === 'fail')
    return this.failures.length === 0
  }

  get failure(): Outcome {
    return {status: 'failed', reason: 'check', message: this.summary}
  }

  get summary(): string {
    const [first] = this.failures
    const evidence = first ? (evidenceOf(first) || first.message).split('\n').slice(-15).join('\n') : ''
    return [
      `${this.failures.length === 1 ? 'A check' : 'Checks'} failed: ${this.failures.map(({name}) => name).join(', ')}.`,
      evidence,
    ]
      .filter(Boolean)
      .join('\n')
  }

  /** Returns the prompt. */
  askForRepair(): string {
    this.setting.onRepair?.()
    const failures = this.failures.map((check) => `## ${check.name}\n\n${check.message}\n\n${evidenceOf(check)}`.trim())
    return [
      'Your work does not pass these checks. They ran on the files as they are now, which may include changes that others made meanwhile.',
      ...failures,
      'Fix the cause. Do not weaken, skip or remove a check or a test. Then give your whole report again, since it replaces the last one.',
    ].join('\n\n')
  }

  private async runAll(): Promise<Check[]> {
    const {settings} = this.setting
    const results: Check[] = []
    for (const command of settings.checks) results.push(await this.runCommand(command))
    return settings.verify || settings.scope ? [...results, ...(await this.verify())] : results
  }

  private readonly shell: Shell = (command, cwd, env) =>
    this.setting.shell(command, cwd, {...this.setting.site.env, ...env})

  private async runCommand(command: string): Promise<Check> {
    const {site, onStart} = this.setting
    onStart(command)
    const {exitCode, output} = await this.shell(command, site.workspace)
    if (exitCode === 0) return {name: command, status: 'pass', message: 'It exited with 0.', findings: []}
    const message = exitCode === null ? 'It did not finish.' : `It exited with ${exitCode}.`
    return {name: command, status: 'fail', message, findings: [], output: trimOutput(output)}
  }

  private async verify(): Promise<Check[]> {
    const {record, settings, site, onStart} = this.setting
    const {shell} = this
    const {agent} = record
    const answer = record.answer ?? ''
    onStart('verify')
    const {verifyWorkspace} = await import('../verify/verify.js')
    const {workspace, root} = site
    const scope = settings.scope ?? undefined
    return (
      await verifyWorkspace({
        agent,
        workspace,
        root,
        config: this.config,
        shell,
        scope,
        answer,
        onlyScope: !settings.verify,
        ...(await site.history()),
      })
    ).checks
  }
}

function evidenceOf({findings, output}: Check): string {
  const lines = findings
    .slice(0, MAX_FINDINGS_TOLD)
    .map(({file, line, message}) => `${file ? `${file}${line ? `:${line}` : ''}: ` : ''}${message}`)
  return output || lines.join('\n')
}
