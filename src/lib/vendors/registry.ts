import {OmaError} from '../base/errors.js'
import {didYouMean} from '../base/suggest.js'
import {findProgram} from '../process/find-program.js'
import {type ProjectConfig, VENDOR_CONFIG_FILE, type VendorOverrides} from '../project/config.js'
import {BUILT_IN_VENDORS} from './adapters/index.js'
import type {VendorAdapter} from './contract.js'
import {declaredVendor} from './declared.js'

/** A vendor as this project and machine have it. Plain data, so that a plan can travel to another process. */
export interface Vendor {
  name: string
  source: 'built-in' | 'config'
  command: string
  /** Absolute; null when the command is not installed. */
  program: string | null
  overrides: VendorOverrides
}

export function adapterOf(vendor: Vendor): VendorAdapter {
  return BUILT_IN_VENDORS.find(({name}) => name === vendor.name) ?? declaredVendor(vendor.name, vendor.command)
}

export class VendorRegistry {
  readonly vendors: Vendor[]

  constructor(config: ProjectConfig) {
    const configured = config.vendorSettings.values.vendors ?? new Map<string, VendorOverrides>()
    const names = new Set([...BUILT_IN_VENDORS.map(({name}) => name), ...configured.keys()])
    this.vendors = [...names].map((name): Vendor => {
      const builtIn = BUILT_IN_VENDORS.find((adapter) => adapter.name === name)
      const overrides = configured.get(name) ?? {}
      const command = overrides.command ?? builtIn?.command
      if (command === undefined) {
        const hint = `${didYouMean(
          name,
          BUILT_IN_VENDORS.map((known) => known.name),
        )}A new vendor needs a "command".`
        const error = new OmaError('invalid_config', `"${name}" is not a built-in vendor.`, hint)
        throw error.at(config.vendorSettings.placeOf('vendors', name))
      }
      const program = findProgram(command, config.root) ?? null
      return {name, source: builtIn ? 'built-in' : 'config', command, program, overrides}
    })
  }

  named(name: string): Vendor {
    const vendor = this.vendors.find((candidate) => candidate.name === name.toLowerCase())
    if (vendor) return vendor
    const names = this.vendors.map((candidate) => candidate.name)
    throw new OmaError(
      'invalid_input',
      `Unknown vendor "${name}". The vendors are ${names.join(', ')}.`,
      `${didYouMean(name, names)}A model goes after its vendor, as in claude/sonnet.`,
    )
  }

  /** The first installed built-in; with none, the first, so that the error can say how to install one. */
  fallback(): Vendor {
    return this.vendors.find(({source, program}) => source === 'built-in' && program) ?? (this.vendors[0] as Vendor)
  }
}

export function missingProgramError(vendor: Vendor): OmaError {
  const {command, install} = adapterOf(vendor)
  const hint =
    install && vendor.command === command
      ? `Install it with: ${install}\nOr pick another vendor with -m; "oma vendors" lists them.`
      : `Install it, or correct vendors.${vendor.name}.command in ${VENDOR_CONFIG_FILE} (arguments go in "subcommand").`
  return new OmaError(
    'vendor_missing',
    `The program "${vendor.command}" of vendor ${vendor.name} is not installed.`,
    hint,
  )
}
