import type {Checks} from '../landing/land.js'
import type {Shell} from '../process/shell.js'
import type {Policy} from '../store/task-spec.js'
import {type Check, UNTESTED_CODE} from '../verify/report.js'
import {trimOutput} from '../verify/trim.js'
import {lastRoundOf} from './check-results.js'
import type {RunContext} from './context.js'
import type {WorkingCopy} from './working-copy.js'

export function hasChecks({checks, verify, scope}: Policy): boolean {
  return checks.length > 0 || verify || scope !== null
}

/** Undefined when the task has none. */
export function checksFor(policy: Policy, copy: WorkingCopy, context: RunContext): Checks | undefined {
  return hasChecks(policy) ? new CheckRunner(policy, copy, context) : undefined
}

/** Runs a task's checks on its working copy. The results go to the run's record. */
class CheckRunner implements Checks {
  private readonly policy: Policy
  private readonly copy: WorkingCopy
  private readonly context: RunContext

  constructor(policy: Policy, copy: WorkingCopy, context: RunContext) {
    this.policy = policy
    this.copy = copy
    this.context = context
  }

  passedTree(): string | null {
    const round = lastRoundOf(this.context.record)
    return round.every(isNoFailure) ? (round[0]?.tree ?? null) : null
  }

  /** Runs every check, so that one repair can mend all that is wrong. */
  async pass(): Promise<boolean> {
    const {policy, copy, context} = this
    context.emit({type: 'phase', phase: 'checking'})
    const before = policy.checks.length + Number(policy.verify) > 1 ? await copy.tree() : undefined
    let results = await this.runAll()
    // A check such as a formatter can change files, and those are what must have passed.
    let tree = await copy.tree()
    if (before !== undefined && tree !== before && results.every(isNoFailure)) {
      results = await this.runAll()
      tree = await copy.tree()
    }
    context.emit({type: 'checked', results, tree})
    context.log.writeEvents(lastRoundOf(context.record).map((result) => ({type: 'check', ...result})))
    return results.every(isNoFailure)
  }

  private async runAll(): Promise<Check[]> {
    const {checks, verify, scope} = this.policy
    const results: Check[] = []
    for (const command of checks) results.push(await this.runCommand(command))
    return verify || scope ? [...results, ...(await this.verify())] : results
  }

  private readonly shell: Shell = (command, cwd, env) =>
    this.context.launcher.shell(this.copy.withOwnPaths(command), cwd, {...this.copy.env, ...env})

  private async runCommand(command: string): Promise<Check> {
    this.announce(command)
    const {exitCode, output} = await this.shell(command, this.copy.workspace)
    if (exitCode === 0) return {name: command, status: 'pass', message: 'It exited with 0.', findings: []}
    const message = exitCode === null ? 'It did not finish.' : `It exited with ${exitCode}.`
    return {name: command, status: 'fail', message, findings: [], output: trimOutput(output)}
  }

  private async verify(): Promise<Check[]> {
    const {policy, copy, context, shell} = this
    this.announce('verify')
    const {verifyWorkspace} = await import('../verify/verify.js')
    const report = await verifyWorkspace({
      agent: context.record.agent,
      workspace: copy.workspace,
      root: copy.root,
      config: context.config,
      shell,
      scope: policy.scope ?? undefined,
      answer: context.record.answer ?? '',
      onlyScope: !policy.verify,
      ...(await copy.history()),
    })
    const untested = report.checks.find(({name, status}) => name === UNTESTED_CODE && status === 'warn')
    if (untested) context.emit({type: 'note', text: `verify: ${untested.message}`})
    return report.checks
  }

  private announce(name: string): void {
    this.context.emit({type: 'progress', activity: `Check: ${name}`})
    this.context.log.writeEvents([{type: 'tool', tool: 'Check', kind: 'shell', detail: name}])
  }
}

function isNoFailure({status}: Check): boolean {
  return status !== 'fail'
}
