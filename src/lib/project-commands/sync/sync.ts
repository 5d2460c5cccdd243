import {homedir} from 'node:os'
import {resolve} from 'node:path'
import {Catalogue} from '../../agents/catalogue.js'
import type {Problem} from '../../agents/sources.js'
import {locateErrors, OmaError} from '../../base/errors.js'
import {groupBy} from '../../base/lists.js'
import {withinProject} from '../../base/within-project.js'
import type {Project} from '../../project/project.js'
import {type Vendor, VendorRegistry} from '../../vendors/registry.js'
import {type DesiredFile, desiredFiles, type Target} from './desired.js'
import {applySteps, planSteps, type Step, type SyncedFile} from './reconcile.js'

export interface SyncOptions {
  vendors?: string[]
  /** The user's agents, to the vendors' folders in the home folder. */
  user: boolean
  write: boolean
}

export interface SyncNote {
  vendor: string
  message: string
  agents: string[]
}

export interface SyncReport {
  /** Whether every vendor's folder matched the definitions before this command. */
  inSync: boolean
  written: boolean
  files: SyncedFile[]
  notes: SyncNote[]
  /** What the user still has to allow in a vendor itself. */
  consent: {vendor: string; message: string}[]
  problems: Problem[]
}

/** Writes the project's (or user's) agents in each vendor's own format, so that its main agent can delegate to them. */
export async function syncAgents(project: Project, options: SyncOptions): Promise<SyncReport> {
  const registry = await VendorRegistry.load(project)
  const catalogue = new Catalogue(project)
  const {agents, problems} = catalogue.list(options.user ? 'user' : 'project')
  if (!options.user) agents.push(...catalogue.list().agents.filter(({scope}) => scope === 'plugin'))
  const brokenSources = new Set(problems.map(({path}) => path))

  const steps: Step[] = []
  const report: Pick<SyncReport, 'notes' | 'consent'> = {notes: [], consent: []}
  for (const vendor of chosenVendors(registry, options.vendors)) {
    const target = targetOf(vendor, options.user ? homedir() : project.root, options.user)
    let desired: DesiredFile[]
    try {
      desired = desiredFiles(agents, target, registry.vendors)
    } catch (error) {
      // One plugin's fault must not keep the other vendors from being synced.
      if (!(error instanceof OmaError) || error.code !== 'plugin') throw error
      problems.push({path: target.folder, line: 1, message: error.message})
      continue
    }
    steps.push(...planSteps(desired, target, brokenSources))
    report.notes.push(...groupNotes(vendor.name, desired))
    const message = target.native.consent
    if (message && !options.user && desired.length > 0) report.consent.push({vendor: vendor.name, message})
  }
  if (options.write) applySteps(steps)
  const inSync = problems.length === 0 && steps.every(({action}) => action === 'unchanged' || action === 'native')
  return {inSync, written: options.write, files: steps.map(({content: _content, ...file}) => file), ...report, problems}
}

function chosenVendors(registry: VendorRegistry, asked?: string[]): Vendor[] {
  const {settings} = registry.config
  const names = asked ?? settings.values.sync_vendors
  if (!names) return registry.vendors.filter((vendor) => vendor.adapter.nativeAgents)
  return locateErrors(asked ? undefined : settings.placeOf('sync_vendors'), () => [
    ...new Set(names.map((name) => registry.named(name.trim()))),
  ])
}

function targetOf(vendor: Vendor, base: string, isUser: boolean): Target {
  const native = vendor.adapter.nativeAgents
  if (!native)
    throw new OmaError(
      'unsupported',
      `Vendor ${vendor.name} has no agent files of its own.`,
      'Leave it out of --vendor.',
    )
  const folder = resolve(base, native.folders[isUser ? 'user' : 'project'])
  // Links in the home folder are the user's own.
  if (!isUser) withinProject(base, folder, `Replace the link by a folder, or leave ${vendor.name} out with --vendor.`)
  return {vendor, native, base, folder}
}

function groupNotes(vendor: string, desired: DesiredFile[]): SyncNote[] {
  const notes = desired.flatMap(({agent, notes}) => notes.map((message) => ({agent, message})))
  return [...groupBy(notes, ({message}) => message)].map(([message, same]) => ({
    vendor,
    message,
    agents: same.map(({agent}) => agent),
  }))
}
