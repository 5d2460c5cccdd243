import type {Interfaces} from '@oclif/core'
import {messageOf, OmaError} from '../base/errors.js'
import {didYouMean} from '../base/suggest.js'
import type {Executor, ExecutorPlugin} from '../remote/contract.js'
import {callHooks} from './load.js'

/** The named executor, as an object of plain functions whose errors are oma's own. */
export async function findExecutor(plugins: Interfaces.Plugin[], name: string): Promise<Executor> {
  const known = ['local']
  const troubles: string[] = []
  for (const plugin of plugins) {
    const results = await callHooks<ExecutorPlugin>(plugin, 'oma:executors').catch(
      (error) => void troubles.push(`The plugin ${plugin.name} failed to load: ${messageOf(error)}. `),
    )
    const executors =
      results?.flatMap((result) =>
        result?.contract === 1 && Array.isArray(result.executors) ? result.executors : [],
      ) ?? []
    const found = executors.find((executor) => executor.name === name)
    if (found) {
      const rethrow =
        (code: 'unsupported' | 'plugin') =>
        (error: {hint?: unknown}): never => {
          throw new OmaError(
            code,
            messageOf(error),
            typeof error?.hint === 'string' ? error.hint : `This comes from the plugin ${plugin.name}.`,
          )
        }
      return {
        name,
        check: (vendors) => found.check(vendors).catch(rethrow('unsupported')),
        execute: (job, channel) => found.execute(job, channel).catch(rethrow('plugin')),
      }
    }
    known.push(...executors.map((executor) => executor.name))
  }
  throw new OmaError(
    'invalid_input',
    `Unknown executor "${name}". The executors are ${known.join(', ')}.`,
    `${troubles.join('')}${didYouMean(name, known)}Others come from plugins.`,
  )
}
