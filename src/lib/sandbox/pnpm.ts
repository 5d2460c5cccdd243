import {existsSync, readFileSync} from 'node:fs'
import {isAbsolute, join} from 'node:path'
import type {Variables} from '../base/environment.js'
import {statIfPresent} from '../base/files.js'
import {findProgram} from '../process/find-program.js'
import type {UserPlace} from '../vendors/contract.js'

const STORE_VARIABLES = ['npm_config_store_dir', 'pnpm_config_store_dir']
const STORE_SETTING = /^(?:store-dir *=|storeDir:) *["']?(.+?)["']?\s*$/m
/** In `.modules.yaml`, which is YAML or JSON. pnpm adds the last part, the store's version, by itself. */
const STORE_IN_USE = /^ *"?storeDir"?: *["']?(\/.+)\/v\d+["']?,?\s*$/m

export function pnpmHome({env, home}: UserPlace): string {
  if (env.PNPM_HOME) return env.PNPM_HOME
  return join(env.XDG_DATA_HOME || join(home, process.platform === 'darwin' ? 'Library' : '.local/share'), 'pnpm')
}

/**
 * pnpm's store, and the variables that keep pnpm to it. Left to choose, pnpm finds that it cannot hard-link from its
 * usual store into the working copy, which is another mount, and starts a new store in there.
 */
export function pnpmStore(place: UserPlace, workingCopy: string[]): {folders: string[]; env: Variables} {
  const {env, home} = place
  const inCopy = (...names: string[]): string[] => workingCopy.flatMap((top) => names.map((name) => join(top, name)))
  const has = (...names: string[]): boolean => inCopy(...names).some((path) => existsSync(path))
  // npm warns of variables that it does not know, so other managers' projects do not get them.
  const mayUsePnpm =
    has('pnpm-lock.yaml', 'pnpm-workspace.yaml') ||
    (!has('package-lock.json', 'yarn.lock') && findProgram('pnpm', home))
  if (!mayUsePnpm) return {folders: [], env: {}}

  const config = env.XDG_CONFIG_HOME || join(home, process.platform === 'darwin' ? 'Library/Preferences' : '.config')
  const ofUser = [join(home, '.npmrc'), join(config, 'pnpm', 'rc'), join(config, 'pnpm', 'config.yaml')]
  const chosen =
    STORE_VARIABLES.map((name) => env[name] || env[name.toUpperCase()]).find(Boolean) ??
    firstMatch([...inCopy('pnpm-workspace.yaml', '.npmrc'), ...ofUser], STORE_SETTING)?.replace(/^~(?=\/)/, home)
  if (chosen) return {folders: isAbsolute(chosen) ? [chosen] : [], env: {}}
  const store = firstMatch(inCopy('node_modules/.modules.yaml'), STORE_IN_USE) ?? join(pnpmHome(place), 'store')
  return {folders: [store], env: Object.fromEntries(STORE_VARIABLES.map((name) => [name, store]))}
}

function firstMatch(files: string[], pattern: RegExp): string | undefined {
  const texts = files.filter((file) => statIfPresent(file)?.isFile()).map((file) => readFileSync(file, 'utf8'))
  return texts.map((text) => pattern.exec(text)?.[1]).find(Boolean)
}
