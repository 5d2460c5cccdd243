import {basename, join} from 'node:path'
import {OmaError} from '../base/errors.js'
import {namesIn} from '../base/files.js'
import {memoize} from '../base/memoize.js'
import {inPackage} from '../base/package-root.js'
import {slugOf} from '../base/slug.js'
import {didYouMean} from '../base/suggest.js'
import {type Agent, readAgent} from './definition.js'

/** The agents that a project can use: its own, then the built-in ones. */
export class Catalogue {
  private readonly paths: string[]
  private readonly read = memoize(readAgent)

  constructor(root: string) {
    this.paths = [join(root, '.agents', 'agents'), inPackage('pack', 'agents')].flatMap((folder) =>
      namesIn(folder)
        .filter((name) => name.endsWith('.md'))
        .map((name) => join(folder, name)),
    )
  }

  named(name: string): Agent {
    const names = this.paths.map((path) => basename(path, '.md'))
    const path = this.paths[names.findIndex((known) => slugOf(known) === slugOf(name))]
    if (path && !/\.\.|[/\\]/.test(name)) return this.read(path)
    const hint = `${didYouMean(name, names)}The agents are ${[...new Set(names)].join(', ')}.`
    throw new OmaError('not_found', `Unknown agent "${name}".`, hint)
  }
}
