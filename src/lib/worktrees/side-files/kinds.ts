import {existsSync} from 'node:fs'
import {dirname, join} from 'node:path'

// What an ignored path is, told by its name and its neighbours. A folder's path ends in "/".

const DEPENDENCY_FOLDER =
  /(^|\/)(node_modules\/|(vendor|vendor\/bundle|bower_components|\.yarn\/cache|[^/]+\.egg-info)\/$)/

const CACHE =
  /(^|\/)(\.(next|nuxt|svelte-kit|turbo|cache|gradle|dart_tool|nyc_output|parcel-cache|angular|tox|nox|pnpm-store|\w+_cache)|__pycache__|coverage|htmlcov|DerivedData)\/$|\.(tsbuildinfo|pyc|eslintcache)$|(^|\/)\.(DS_Store|coverage)$/
const BUILD_MANIFESTS = ['Cargo.toml', 'pom.xml', 'build.sbt']
export const OMAS_OWN =
  /(^|\/)(\.agents\/results|\.serena\/(memories|retrospectives))(\/|$)|(^|\/)\.serena\/metrics\.json/

export const LOG = /\.log(\.\d+)?$/
export const DATABASE = /\.(db|sqlite3?|duckdb|rdb)(-wal|-shm|-journal|\.wal)?$/

/** Whether a package manager has made this folder. */
export function isDependency(top: string, path: string): boolean {
  return path.endsWith('/') && (DEPENDENCY_FOLDER.test(path) || existsSync(join(top, path, 'pyvenv.cfg')))
}

/** Whether it belongs to oma, or a tool makes it again when it is missing. It neither goes to a worktree nor comes back. */
export function isDisposable(top: string, path: string): boolean {
  if (CACHE.test(path) || OMAS_OWN.test(path)) return true
  if (!path.endsWith('/')) return false
  const isBuildOutput =
    /(^|\/)target\/$/.test(path) && BUILD_MANIFESTS.some((name) => existsSync(join(top, dirname(path), name)))
  return isBuildOutput || existsSync(join(top, path, 'CACHEDIR.TAG'))
}
