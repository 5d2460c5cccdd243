import type {Interfaces} from '@oclif/core'
import type {Plugins} from '../project/project.js'

export function pluginsOf(config: Interfaces.Config): Plugins {
  const installed = [...config.plugins.values()].filter(({type}) => type !== 'core')
  return {roots: installed.map(({root}) => root)}
}
