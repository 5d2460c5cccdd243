import type {VendorListing} from '../vendors/listing.js'
import {nextLine} from './layout.js'
import type {Paint} from './style.js'
import {type Cell, renderTable} from './table.js'

export function renderVendors(vendors: VendorListing[], paint: Paint): string {
  const rows = vendors.map((vendor): Cell[] => [
    vendor.default ? `${vendor.name} (default)` : vendor.name,
    vendor.installed ? {text: 'installed', style: 'green'} : {text: 'missing', style: 'dim'},
    vendor.source,
    vendor.path ?? vendor.install ?? `"${vendor.command}" was not found`,
  ])
  const columns = ['VENDOR', 'STATE', 'SOURCE', 'PROGRAM, OR HOW TO INSTALL IT']
  const usable =
    vendors.find((vendor) => vendor.installed && vendor.default) ?? vendors.find(({installed}) => installed)
  const next = usable
    ? `oma agent:spawn qa "Review this project" -m ${usable.name}`
    : 'install one of them, and log in to it'
  return `${renderTable(columns, rows, paint)}\n\n${nextLine(next, paint)}`
}
