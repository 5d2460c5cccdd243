import {runInNewContext} from 'node:vm'
import {type Interfaces, ModuleLoader} from '@oclif/core'
import {atMost} from '../base/at-most.js'
import {messageOf, systemCode} from '../base/errors.js'
import {oneLine} from '../base/text.js'
import type {LoadedPlugins, PluginReport} from '../project/project.js'
import {BUILT_IN_VENDORS} from '../vendors/built-in.js'
import {CONTRACT_VERSION, type VendorAdapter, type VendorPlugin} from '../vendors/contract.js'
import {guardAdapter} from './guard.js'

const HOOK = 'oma:vendors'
const TIME_LIMIT_MS = 3000
const TOO_SLOW = 'hangs as it loads'

type Offer = {vendors: VendorAdapter[]} | {problem: string}

/**
 * Each plugin's hook is called by itself, since oclif's `runHook` waits for all of them and puts no time limit on
 * an import. One that fails costs only its own vendors.
 */
export async function loadPlugins(plugins: Interfaces.Plugin[]): Promise<LoadedPlugins> {
  const offers = await Promise.all(plugins.map(offerOf))
  const owners = new Map(BUILT_IN_VENDORS.map(({name}) => [name, 'oma itself']))
  const adapters: VendorAdapter[] = []
  const reports = plugins.map(({name, version}, index): PluginReport => {
    const offer = offers[index] as Offer
    if ('problem' in offer) return {name, version, vendors: [], problem: offer.problem}
    const report: PluginReport = {name, version, vendors: [], problem: null}
    for (const vendor of offer.vendors) {
      const owner = owners.get(vendor.name)
      if (owner) report.problem ??= `brings a vendor "${vendor.name}", which ${owner} already has`
      else {
        owners.set(vendor.name, `the plugin ${name}`)
        adapters.push(vendor)
        report.vendors.push(vendor.name)
      }
    }
    return report
  })
  return {adapters, reports}
}

async function offerOf(plugin: Interfaces.Plugin): Promise<Offer> {
  const offer = callHooks<VendorPlugin>(plugin, HOOK).then(
    (results) => checkResults(results, plugin.name),
    (error): Offer => ({
      problem:
        systemCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT'
          ? TOO_SLOW
          : `failed to load: ${oneLine(messageOf(error))}`,
    }),
  )
  return (await atMost(TIME_LIMIT_MS, offer)) ?? {problem: TOO_SLOW}
}

export function callHooks<Result>(plugin: Interfaces.Plugin, event: string): Promise<Result[]> {
  return Promise.all(
    (plugin.hooks[event] ?? []).map(async ({target, identifier}) => {
      const loaded = await ModuleLoader.load(plugin, target)
      const hook = typeof loaded === 'function' ? loaded : loaded[identifier]
      if (typeof hook !== 'function') throw new TypeError(`${target} has no function as its ${identifier} export`)
      // Only a script's time limit can break an endless loop. It is shorter, so that the others still get their turn.
      return runInNewContext('hook()', {hook}, {timeout: TIME_LIMIT_MS / 2})
    }),
  )
}

function checkResults(results: VendorPlugin[], plugin: string): Offer {
  for (const result of results) {
    if (!Array.isArray(result?.vendors)) return {problem: 'did not return {contract, vendors} from its hook'}
    if (result.contract !== CONTRACT_VERSION) {
      return {
        problem: `needs version ${result.contract} of the vendor contract, and this oma has version ${CONTRACT_VERSION}`,
      }
    }
  }
  try {
    return {vendors: results.flatMap(({vendors}) => vendors).map((adapter) => guardAdapter(adapter, plugin))}
  } catch (error) {
    return {problem: `returned an invalid adapter (${messageOf(error)})`}
  }
}
