import {join} from 'node:path'
import {locateErrors} from '../../base/errors.js'
import {existingFolder} from '../../project/choose-workspace.js'
import {loadConfig} from '../../project/config.js'
import {unusedConfig} from '../../project/config-unused.js'
import type {VendorAdapter} from '../../vendors/contract.js'
import {VendorRegistry} from '../../vendors/registry.js'
import {type Checked, type Problem, problemFrom, problemsOf} from './problem.js'
import {readSettingsFile} from './settings-file.js'

const NO_FILE = {values: {}, placeOf: () => undefined}

/** With a config that does not load, the registry still has the vendors, so that the other checks go on. */
export async function checkConfig(
  root: string,
  fromPlugins: VendorAdapter[],
): Promise<Checked<{registry: VendorRegistry; loads: boolean}>> {
  const {problems} = await readSettingsFile(join(root, '.agents', 'mcp.json'), 'config', 'error')
  try {
    const registry = new VendorRegistry(loadConfig(root), fromPlugins)
    return {registry, loads: true, problems: [...badValues(registry), ...problems, ...unusedParts(registry)]}
  } catch (error) {
    const registry = new VendorRegistry({root, settings: NO_FILE, vendorSettings: NO_FILE}, fromPlugins)
    return {registry, loads: false, problems: [problemFrom(error, 'config', 'error'), ...problems]}
  }
}

function unusedParts({config}: VendorRegistry): Problem[] {
  return unusedConfig(config, 'doctor').map((unused) => ({area: 'config', severity: 'warning', ...unused}))
}

/** Values that parse, and would fail only once a command used them. */
function badValues(registry: VendorRegistry): Problem[] {
  const {root, settings, vendorSettings} = registry.config
  const {default_cli, agent_cli_mapping = [], sync_vendors = [], workspaces = []} = settings.values
  const check = (place: string | undefined, use: () => unknown): Problem[] =>
    problemsOf(() => locateErrors(place, use), 'config', 'error')
  const checkVendor = (place: string | undefined, written?: string): Problem[] =>
    written === undefined ? [] : check(place, () => registry.named(written.trim().replace(/\/.*/s, '')))
  return [
    ...checkVendor(settings.placeOf('default_cli'), default_cli),
    ...[...agent_cli_mapping].flatMap(([agent, name]) =>
      checkVendor(settings.placeOf('agent_cli_mapping', agent), name),
    ),
    ...sync_vendors.flatMap((name) => checkVendor(settings.placeOf('sync_vendors'), name)),
    ...[...workspaces].flatMap(([agent, folder]) =>
      check(settings.placeOf('workspaces', agent), () => existingFolder(root, folder)),
    ),
    ...checkVendor(vendorSettings.placeOf('active_vendor'), vendorSettings.values.active_vendor),
  ]
}
