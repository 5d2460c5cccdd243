import {join} from 'node:path'
import {statIfPresent} from '../../base/files.js'

export interface WorkspaceChoice {
  path: string
  reason: string
}

const HOMES = new Map([
  ['backend', ['apps/api', 'apps/backend', 'apps/server', 'backend', 'api', 'server']],
  ['frontend', ['apps/web', 'apps/frontend', 'frontend', 'web', 'client']],
  ['mobile', ['apps/mobile', 'mobile']],
])

export async function detectWorkspace(options: {root: string; cwd: string; agent: string}): Promise<WorkspaceChoice> {
  const {root, cwd, agent} = options
  const home = HOMES.get(agent)?.find((folder) => statIfPresent(join(root, folder))?.isDirectory())
  if (!home) return {path: cwd, reason: `no workspace fits ${agent}`}
  return {path: join(root, home), reason: `${home} is a conventional ${agent} folder`}
}
