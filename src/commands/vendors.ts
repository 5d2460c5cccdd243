import {OmaCommand, type Reply} from '../lib/cli/base-command.js'
import {listVendors} from '../lib/vendors/listing.js'
import {VendorRegistry} from '../lib/vendors/registry.js'
import {renderVendors} from '../lib/views/vendors.js'

export default class Vendors extends OmaCommand {
  static override summary = 'List the vendors, and which are installed.'
  static override description = 'It looks for each program on PATH and runs none of them.'
  static override examples = ['oma vendors', "oma vendors --json | jq -r '.vendors[] | select(.installed).name'"]

  protected async reply(): Promise<Reply> {
    await this.parse(Vendors)
    const vendors = listVendors(await VendorRegistry.load(this.project))
    return {data: {vendors}, text: (paint) => renderVendors(vendors, paint)}
  }
}
