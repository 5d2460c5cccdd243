import {OmaError} from '../base/errors.js'
import {sum} from '../base/lists.js'
import type {RunSettings} from '../project/task-settings.js'
import {isFinished, type Run} from '../store/record.js'
import type {RunStore} from '../store/store.js'
import type {VendorChoice} from '../vendors/choose-vendor.js'

type Caps = Pick<RunSettings, 'budgetUsd' | 'budgetTokens'>

/** A cap that nothing counts towards would be a false promise. */
export function refuseBlindBudget({budgetUsd, budgetTokens}: Caps, choices: VendorChoice[]): void {
  for (const {vendor} of choices) {
    if (budgetUsd !== null && !vendor.adapter.reportsCost) {
      throw new OmaError(
        'unsupported',
        `Vendor ${vendor.name} reports no cost, so a dollar budget cannot hold.`,
        'Use --budget-tokens, or another vendor.',
      )
    }
    if (budgetTokens !== null && vendor.source === 'config') {
      throw new OmaError(
        'unsupported',
        `Vendor ${vendor.name} reports no tokens, so a token budget cannot hold.`,
        'Use another vendor, or no budget.',
      )
    }
  }
}

/** What a session has used, by its own plan's runs and by those of other processes. */
export class Spending {
  /** Runs that need no reading: this plan's, which are kept up to date in place, and finished ones. */
  private readonly known = new Map<string, Run>()
  private readonly store: RunStore
  private readonly session: string

  constructor(store: RunStore, session: string) {
    this.store = store
    this.session = session
  }

  include(run: Run): void {
    this.known.set(run.task, run)
  }

  /** Throws when no attempt may start. */
  refuseIfSpent(caps: Caps): void {
    const {budgetUsd, budgetTokens} = this.remaining(caps)
    const refuse = (cap: string, flag: string): never => {
      throw new OmaError(
        'budget',
        `The session has used up its ${cap}, so no attempt may start.`,
        `Go on with a higher ${flag} in run:resume.`,
      )
    }
    if (budgetUsd !== null && budgetUsd <= 0) refuse(`$${caps.budgetUsd}`, '--budget-usd')
    if (budgetTokens !== null && budgetTokens <= 0) refuse(`${caps.budgetTokens} tokens`, '--budget-tokens')
  }

  remaining({budgetUsd, budgetTokens}: Caps): Caps {
    if (budgetUsd === null && budgetTokens === null) return {budgetUsd, budgetTokens}
    const others = this.store
      .tasksOf(this.session)
      .flatMap((task) => (this.known.has(task) ? [] : (this.store.read(this.session, task) ?? [])))
    const usages = [...this.known.values(), ...others].map(({usage}) => usage)
    for (const run of others.filter(isFinished)) this.include(run)
    const usd = sum(usages.map(({costUsd}) => costUsd ?? 0))
    const tokens = sum(usages.map(({inputTokens, outputTokens}) => (inputTokens ?? 0) + (outputTokens ?? 0)))
    return {
      budgetUsd: budgetUsd === null ? null : budgetUsd - usd,
      budgetTokens: budgetTokens === null ? null : budgetTokens - tokens,
    }
  }
}
