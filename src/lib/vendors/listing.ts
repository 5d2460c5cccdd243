import {chooseVendor} from './choose-vendor.js'
import type {Vendor, VendorRegistry} from './registry.js'

export interface VendorListing extends Pick<Vendor, 'name' | 'source' | 'command'> {
  installed: boolean
  path: string | null
  /** Used by agents that nothing else gives a vendor. */
  default: boolean
  readOnly: boolean
  install: string | null
}

export function listVendors(registry: VendorRegistry): VendorListing[] {
  const chosen = chooseVendor(registry).vendor
  return registry.vendors.map((vendor) => {
    const {name, source, command, program} = vendor
    const {enforcesReadOnly: readOnly, install} = vendor.adapter
    return {
      name,
      source,
      command,
      installed: program !== null,
      path: program,
      default: vendor === chosen,
      readOnly,
      install: install || null,
    }
  })
}
