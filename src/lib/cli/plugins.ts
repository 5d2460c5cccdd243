import type {Interfaces} from '@oclif/core'
import type {LoadedPlugins, Plugins} from '../project/project.js'

let loading: Promise<LoadedPlugins> | undefined
let hasRunHooks = false

export function pluginsOf(config: Interfaces.Config, warn: (message: string) => void): Plugins {
  const installed = [...config.plugins.values()]
    .filter(({type}) => type !== 'core')
    .sort((a, b) => (a.name < b.name ? -1 : 1))
  const load = async (): Promise<LoadedPlugins> => {
    if (installed.length === 0) return {adapters: [], reports: []}
    hasRunHooks = true
    const loaded = await (await import('../plugins/load.js')).loadPlugins(installed)
    for (const {name, problem} of loaded.reports) {
      if (problem) warn(`The plugin ${name} ${problem}. Update it, or remove it with: oma plugins uninstall ${name}`)
    }
    return loaded
  }
  return {
    roots: installed.map(({root}) => root),
    async executor(name) {
      hasRunHooks = true
      return (await import('../plugins/executors.js')).findExecutor(installed, name)
    },
    load() {
      loading ??= load()
      return loading
    },
  }
}

export function hasRunPluginHooks(): boolean {
  return hasRunHooks
}
