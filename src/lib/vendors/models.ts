import type {Definition} from '../agents/definition.js'
import type {Vendor} from './registry.js'

/** The agent's own model on this vendor. It is dropped when other vendors serve it and this one does not. */
export function agentModelOn(agent: Definition, vendor: Vendor, all: Vendor[]): {model: string | null; note?: string} {
  const {model} = agent
  if (model === null || /^inherit$/i.test(model)) return {model: null}
  const serves = (candidate: Vendor): boolean => candidate.adapter.servesModel?.(model) ?? false
  const agentVendor = agent.vendor?.split('/')[0]?.toLowerCase()
  const belongsElsewhere = agentVendor === vendor.name ? false : agentVendor !== undefined || all.some(serves)
  if (serves(vendor) || !belongsElsewhere) return {model}
  return {
    model: null,
    note: `The agent's model "${model}" belongs to another vendor, so ${vendor.name} uses its default.`,
  }
}
