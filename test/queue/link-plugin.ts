import {mkdirSync, symlinkSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'

export const PLUGIN = join(import.meta.dirname, '../../plugins/queue')
const NAME = 'oma-plugin-queue'

/** Lays the built plugin out in a home as `oma plugins install` does, without the wait for npm. */
export function linkPlugin(home: string): void {
  const data = join(home, '.local/share/oma')
  mkdirSync(join(data, 'node_modules'), {recursive: true})
  symlinkSync(PLUGIN, join(data, 'node_modules', NAME))
  const plugins = [{name: NAME, type: 'user', tag: 'latest'}]
  writeFileSync(join(data, 'package.json'), JSON.stringify({oclif: {schema: 1, plugins}}))
}
