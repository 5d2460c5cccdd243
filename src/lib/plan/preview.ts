import {join} from 'node:path'
import {tempFolder} from '../base/environment.js'
import type {Access} from '../vendors/contract.js'
import {commandLineOf, type PlannedTask} from './plan.js'

/** What `--dry-run` shows in place of a run. */
export interface Preview {
  agent: string
  vendor: string
  model: string | null
  access: Access
  workspace: string
  workspaceReason: string
  command: string
  args: string[]
  isolation: 'worktree' | 'none'
  fallback: string[]
  checks: string[]
  notes: string[]
}

export function previewOf(task: PlannedTask): Preview {
  const {model, access, workspace, workspaceReason, notes} = task
  const {args} = commandLineOf(task, join(tempFolder(), 'oma-RUN'))
  const {name: vendor, command} = task.vendor
  return {
    agent: task.agent.name,
    vendor,
    model,
    access,
    workspace,
    workspaceReason,
    command,
    args,
    isolation: task.isolated ? 'worktree' : 'none',
    fallback: task.fallback.map((choice) => choice.vendor.name),
    checks: [...task.settings.checks, ...(task.settings.verify ? ['oma verify'] : [])],
    notes,
  }
}
