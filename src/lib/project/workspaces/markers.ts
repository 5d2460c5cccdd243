import {readFileSync} from 'node:fs'
import {join} from 'node:path'
import {statIfPresent} from '../../base/files.js'

const MARKERS_BY_PRESENCE = ['pnpm-workspace.yaml', 'lerna.json', 'nx.json', 'turbo.json']
const MISE_MONOREPO_SETTING =
  /^[\s]*(\[\s*monorepo\s*\]|monorepo\.\w|monorepo\s*=|(experimental_)?monorepo_root\s*=\s*true)/m

export function isMonorepoRoot(folder: string): boolean {
  const has = (name: string): boolean => statIfPresent(join(folder, name))?.isFile() ?? false
  const text = (name: string): string => (has(name) ? readFileSync(join(folder, name), 'utf8') : '')
  return (
    MARKERS_BY_PRESENCE.some(has) ||
    /"workspaces"\s*:\s*[[{]/.test(text('package.json')) ||
    MISE_MONOREPO_SETTING.test(text('mise.toml'))
  )
}
