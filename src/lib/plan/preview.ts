import {join} from 'node:path'
import {tempFolder} from '../base/environment.js'
import type {Preview} from '../store/run.js'
import type {VendorRegistry} from '../vendors/registry.js'
import type {PlannedTask} from './plan.js'
import {bindVendors, firstCommandLine} from './vendors.js'

export function previewOf(task: PlannedTask, registry: VendorRegistry): Preview {
  const {spec, workspaceReason, notes} = task
  const {access, checks, verify} = spec.policy
  const [first, ...fallback] = bindVendors(spec, registry)
  return {
    agent: spec.agent.name,
    vendor: first.vendor.name,
    model: first.model,
    access,
    workspace: spec.workspace,
    workspaceReason,
    command: first.vendor.command,
    args: firstCommandLine(task, first, join(tempFolder(), 'oma-RUN')).args,
    isolation: spec.hasWorktree ? 'worktree' : 'none',
    fallback: fallback.map(({vendor}) => vendor.name),
    checks: [...checks, ...(verify ? ['oma verify'] : [])],
    notes: [...notes],
  }
}
