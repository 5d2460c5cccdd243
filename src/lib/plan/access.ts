import type {Capabilities} from '../agents/capabilities.js'
import {OmaError} from '../base/errors.js'
import type {Access} from '../vendors/contract.js'
import type {Vendor} from '../vendors/registry.js'

const NARROWEST_FIRST: Access[] = ['read-only', 'write', 'full']

/** When the flag and the task both say, the narrower wins. The config is only a default, and the agent can only narrow. */
export function chooseAccess(
  asked: {flag?: Access; task?: Access; config?: Access},
  agent: Capabilities,
  vendors: Vendor[],
): Access {
  const unable = vendors.find(({adapter}) => !adapter.enforcesReadOnly)
  const narrowest = (...levels: (Access | undefined)[]): Access | undefined =>
    NARROWEST_FIRST.find((level) => levels.includes(level))
  const granted = narrowest(asked.flag, asked.task) ?? asked.config ?? 'write'
  const access = narrowest(granted, agent.ceiling, agent.onlyReads && !unable ? 'read-only' : undefined) as Access
  if (access !== 'read-only' || !unable) return access
  throw new OmaError(
    'unsupported',
    `Vendor ${unable.name} cannot promise that a read-only run changes no file.`,
    'Use another vendor.',
  )
}
