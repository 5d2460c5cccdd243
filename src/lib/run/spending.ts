import {OmaError} from '../base/errors.js'
import {sum} from '../base/lists.js'
import type {Caps} from '../plan/budget.js'
import {isFinished, type Run} from '../store/run.js'
import type {RunStore} from '../store/store.js'

/** What a session has used, by its own plan's runs and by those of other processes. */
export class Spending {
  private readonly store: RunStore
  private readonly session: string
  /** This plan's runs, by task. They need no reading. */
  private readonly own: ReadonlyMap<string, {record: Run}>
  /** Nor do those of other plans, once they have finished. */
  private readonly finished = new Map<string, Run>()

  constructor(store: RunStore, session: string, own: Spending['own']) {
    this.store = store
    this.session = session
    this.own = own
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
      .flatMap((task) =>
        this.own.has(task) ? [] : (this.finished.get(task) ?? this.store.read(this.session, task) ?? []),
      )
    const usages = [...[...this.own.values()].map(({record}) => record), ...others].map(({usage}) => usage)
    for (const run of others.filter(isFinished)) this.finished.set(run.task, run)
    const usd = sum(usages.map(({costUsd}) => costUsd ?? 0))
    const tokens = sum(usages.map(({inputTokens, outputTokens}) => (inputTokens ?? 0) + (outputTokens ?? 0)))
    return {
      budgetUsd: budgetUsd === null ? null : budgetUsd - usd,
      budgetTokens: budgetTokens === null ? null : budgetTokens - tokens,
    }
  }
}
