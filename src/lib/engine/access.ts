import type {Agent} from '../agents/definition.js'
import {OmaError} from '../base/errors.js'
import type {Access} from '../vendors/contract.js'
import {adapterOf, type Vendor} from '../vendors/registry.js'

const NARROWEST_FIRST: Access[] = ['read-only', 'write', 'full']

/** When the flag and the task both say, the narrower wins. The config is only a default. */
export function chooseAccess(
  asked: {flag?: Access; task?: Access; config?: Access},
  _agent: Agent,
  vendor: Vendor,
): Access {
  const access =
    NARROWEST_FIRST.find((level) => level === asked.flag || level === asked.task) ?? asked.config ?? 'write'
  if (access !== 'read-only' || adapterOf(vendor).enforcesReadOnly) return access
  throw new OmaError(
    'unsupported',
    `Vendor ${vendor.name} cannot promise that a read-only run changes no file.`,
    'Pick another vendor with -m, or give the task write access.',
  )
}
