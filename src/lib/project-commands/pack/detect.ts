import {namesIn} from '../../base/files.js'
import {chooseWorkspace} from '../../project/choose-workspace.js'
import type {ProjectConfig} from '../../project/config.js'
import {isManifest} from '../../project/workspaces/manifests.js'
import type {Stack} from './presets.js'

const SIGNS: [Stack, RegExp][] = [
  ['go', /^go\.mod$/],
  ['rust', /^Cargo\.toml$/],
  ['python', /^(pyproject\.toml|requirements\.txt|Pipfile|setup\.py|manage\.py)$/],
]
const NODE_MANIFESTS = ['package.json', 'project.json']

/** The language of the folder that the backend agent would work in, else of the project root. */
export async function detectStack(config: ProjectConfig): Promise<Stack> {
  const {path} = await chooseWorkspace(config, 'backend').catch(() => ({path: config.root}))
  const manifests =
    [path, config.root].map((folder) => namesIn(folder).filter(isManifest)).find(({length}) => length) ?? []
  const [stack] = SIGNS.find(([, sign]) => manifests.some((name) => sign.test(name))) ?? []
  // Beside another language's manifest, a package.json is mostly there for tooling.
  const isNode = manifests.length > 0 && manifests.every((name) => NODE_MANIFESTS.includes(name))
  return stack ?? (isNode ? 'node' : 'other')
}
