import {capabilitiesOf} from '../agents/capabilities.js'
import type {Agent} from '../agents/definition.js'
import type {Persona} from '../agents/persona.js'
import {asUsersError, locateErrors, OmaError} from '../base/errors.js'
import {distinctBy} from '../base/lists.js'
import {slugOf} from '../base/slug.js'
import {chooseWorkspace} from '../project/choose-workspace.js'
import type {ProjectConfig} from '../project/config.js'
import {type RunSettings, resolveSettings, settingsFrom} from '../project/task-settings.js'
import {refuseBlindBudget} from '../run/spending.js'
import type {TaskRequest} from '../tasks/request.js'
import {chooseVendor, type VendorChoice} from '../vendors/choose-vendor.js'
import type {Access} from '../vendors/contract.js'
import type {VendorRegistry} from '../vendors/registry.js'
import {chooseAccess} from './access.js'
import {commandLineOf, type PlannedTask} from './plan.js'

export interface TaskOptions {
  vendor?: string
  access?: Access
  settings?: Partial<RunSettings>
}

export interface Planning {
  registry: VendorRegistry
  options: TaskOptions
  personaOf(agent: Agent): Persona
}

export async function planTask(
  planning: Planning,
  request: TaskRequest,
  agent: Agent,
  needs: number[],
): Promise<PlannedTask> {
  const {registry, options} = planning
  const {config} = registry
  const {placeOf, prompt, resumes} = request
  if (prompt.trim() === '')
    throw new OmaError('invalid_input', 'The prompt is empty.', 'Say what the agent should do.').at(placeOf?.('task'))

  const settings = resolveSettings(options.settings ?? {}, request.settings ?? {}, configuredSettings(config))
  if (request.isUnchecked) settings.checks = []
  const {choices, notes} = chooseVendors(planning, request, agent, settings)
  const [{vendor, model, note}, ...fallback] = choices
  const capabilities = capabilitiesOf(agent)
  const asked = {flag: options.access, task: request.access, config: config.settings.values.access}
  const access = locateErrors(placeOf?.('access'), () =>
    chooseAccess(
      asked,
      capabilities,
      choices.map((choice) => choice.vendor),
    ),
  )
  locateErrors(placeOf?.('vendor'), () => refuseBlindBudget(settings, choices))
  const workspace = await chooseWorkspace(config, agent.name, request.workspace).catch((error: unknown) => {
    throw asUsersError(error).at(placeOf?.('workspace'))
  })
  const persona = resumes ? {text: agent.prompt, notes: []} : planning.personaOf(agent)

  const task: PlannedTask = {
    id: request.id ?? null,
    stem: resumes?.stem ?? slugOf(agent.name),
    needs,
    needsEarlier: resumes?.needsEarlier ?? [],
    agent: {name: agent.name, tools: capabilities.tools, permissionMode: agent.permissionMode},
    persona: persona.text,
    prompt,
    vendor,
    model,
    fallback,
    access,
    workspace: workspace.path,
    workspaceReason: workspace.reason,
    // An agent that cannot change a file cannot repair one.
    settings: access === 'read-only' ? {...settings, repairs: 0} : settings,
    isolated: false,
    notes: [...(request.notes ?? []), ...notes, ...(note ? [note] : []), ...persona.notes],
    resumedFrom: resumes?.run ?? null,
    conversation: resumes ? {...resumes.conversation, ...(resumes.vendor !== vendor.name && {thread: null})} : null,
    work: resumes?.work ?? null,
    startTree: resumes?.startTree,
    worker: resumes?.worker ?? null,
    executor: null,
  }
  if (!settings.executor) task.notes.push(...locateErrors(placeOf?.('task'), () => commandLineOf(task, '')).notes)
  return task
}

function configuredSettings({settings, vendorSettings}: ProjectConfig): Partial<RunSettings> {
  const {values} = settings
  return settingsFrom({
    ...values,
    verify: values.always_verify,
    timeout: values.timeout ?? vendorSettings.values.execution?.timeout,
  })
}

/** The task's vendor and its fallbacks, without those that are not installed; with none installed, the first. */
function chooseVendors(
  {registry, options}: Planning,
  {vendor, placeOf}: TaskRequest,
  agent: Agent,
  settings: RunSettings,
): {choices: [VendorChoice, ...VendorChoice[]]; notes: string[]} {
  const first = locateErrors(options.vendor ? undefined : placeOf?.('vendor'), () =>
    chooseVendor(registry, agent, options.vendor ?? vendor, settings.executor !== null),
  )
  const others = locateErrors(options.settings?.fallback ? undefined : placeOf?.('fallback'), () =>
    settings.fallback.map((name) => chooseVendor(registry, agent, name, settings.executor !== null)),
  )
  const all = distinctBy([first, ...others], (choice) => `${choice.vendor.name}/${choice.model}`)
  const [leader, ...rest] = all.filter((choice) => choice.vendor.program)
  if (!leader) return {choices: [first], notes: []}
  const notes = all
    .filter((choice) => !choice.vendor.program)
    .map((choice) => `${choice.vendor.name} is not installed, so it is passed over.`)
  return {choices: [leader, ...rest], notes}
}
