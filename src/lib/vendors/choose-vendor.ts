import type {Agent} from '../agents/definition.js'
import {locateErrors, OmaError} from '../base/errors.js'
import {slugOf} from '../base/slug.js'
import type {ProjectConfig} from '../project/config.js'
import {agentModelOn} from './models.js'
import type {Vendor, VendorRegistry} from './registry.js'

export interface VendorChoice {
  vendor: Vendor
  model: string | null
  note?: string
}

/** `asked` is the `-m` flag or the task's `vendor`. Each source holds `vendor` or `vendor/model`. */
export function chooseVendor(registry: VendorRegistry, agent?: Agent, asked?: string, isRemote = false): VendorChoice {
  const [written, place] = firstSource(registry.config, agent, asked)
  const [name = '', ...modelParts] = written?.trim().split('/') ?? []
  const here = (): Vendor =>
    written === undefined ? registry.fallback() : locateErrors(place, () => registry.named(name))
  const vendor = isRemote ? registry.elsewhere(name || undefined) : here()
  const own = agent && modelParts.length === 0 ? agentModelOn(agent, vendor, registry.vendors) : undefined
  const model = modelParts.join('/') || own?.model || vendor.overrides.default_model || null
  if (model && /^-|\p{Cc}/u.test(model)) {
    throw new OmaError('invalid_input', `"${model}" cannot be a model name.`, 'Write it as in claude/sonnet.').at(place)
  }
  return {vendor, model, note: own?.note}
}

function firstSource(config: ProjectConfig, agent?: Agent, asked?: string): [written?: string, place?: string] {
  if (asked !== undefined) return [asked]
  const {settings, vendorSettings} = config
  const slug = slugOf(agent?.name ?? '')
  const mappings = [...(settings.values.agent_cli_mapping ?? [])]
  for (const wanted of [slug, slug.replace(/-agent$/, '')]) {
    const mapped = mappings.find(([key]) => slugOf(key) === wanted)
    if (mapped) return [mapped[1], settings.placeOf('agent_cli_mapping', mapped[0])]
  }
  if (agent?.vendor) return [agent.vendor, agent.path ?? undefined]
  if (settings.values.default_cli) return [settings.values.default_cli, settings.placeOf('default_cli')]
  return [vendorSettings.values.active_vendor, vendorSettings.placeOf('active_vendor')]
}
