import type {Interfaces} from '@oclif/core'
import type {LoadedPlugins, Plugins} from '../project/project.js'

let loading: Promise<LoadedPlugins> | undefined
/** Those whose code has been run. */
let started: Interfaces.Plugin[] = []

export function pluginsOf(config: Interfaces.Config, warn: (message: string) => void): Plugins {
  const installed = [...config.plugins.values()]
    .filter(({type}) => type !== 'core')
    .sort((a, b) => (a.name < b.name ? -1 : 1))
  const load = async (): Promise<LoadedPlugins> => {
    if (installed.length === 0) return {adapters: [], reports: []}
    started = installed
    const loaded = await (await import('../plugins/load.js')).loadPlugins(installed)
    for (const {name, problem} of loaded.reports) {
      if (problem) warn(`The plugin ${name} ${problem}. Update it, or remove it with: oma plugins uninstall ${name}`)
    }
    return loaded
  }
  return {
    roots: installed.map(({root}) => root),
    async executor(name) {
      started = installed
      return (await import('../plugins/executors.js')).findExecutor(installed, name)
    },
    load() {
      loading ??= load()
      return loading
    },
  }
}

export function hasRunPluginHooks(): boolean {
  return started.length > 0
}

/** The plugin in whose own code an error was made, if any. */
export function pluginBehind(error: unknown): string | undefined {
  const stack = String((error as Error | undefined)?.stack)
  return started.find(({root}) => [root, encodeURI(root)].some((path) => stack.includes(`${path}/`)))?.name
}
