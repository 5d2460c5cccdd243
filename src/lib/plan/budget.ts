import {OmaError} from '../base/errors.js'
import type {RunSettings} from '../project/run-settings.js'
import type {VendorChoice} from '../vendors/choose-vendor.js'

export type Caps = Pick<RunSettings, 'budgetUsd' | 'budgetTokens'>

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
