import {execFileSync} from 'node:child_process'
import {dirname, join} from 'node:path'
import {installPinned} from '../../scripts/pinned.js'
import {findProgram} from '../../src/lib/process/find-program.js'
import type {Arena} from '../arena.js'

export interface Project {
  /** Writes its files and installs its dependencies. */
  create(arena: Arena): Promise<void>
  /** How a tool that brings no dependencies gets them into a worktree. */
  install?: string
  /** A command that fails in a worktree without dependencies of its own. */
  proof: string
}

/** Node's own: under `npm run`, the first on PATH is one of oma's dependencies. */
const NPM = findProgram('./npm', dirname(process.execPath)) ?? (findProgram('npm', '/') as string)
/** Downloads are kept from one run of the benchmark to the next. It is on the arenas' disk, so that pnpm can link. */
const downloadsOf = (arena: Arena): string => join(dirname(arena.base), 'oma-bench-downloads')

/** A shop with a web site, a mobile app, an API and its infrastructure. */
const PACKAGES: Record<string, string> = {
  '.': 'typescript@5.7.2 eslint@9.17.0 prettier@3.4.2 jest@29.7.0 turbo@2.3.3 vitest@2.1.8',
  'apps/web': 'next@15.1.3 react@18.3.1 react-dom@18.3.1 @mui/material@6.3.0 @mui/icons-material@6.3.0 date-fns@4.1.0',
  'apps/admin': 'antd@5.22.7 react@18.3.1 react-dom@18.3.1 vite@6.0.7 monaco-editor@0.52.2 echarts@5.6.0',
  'apps/mobile': 'expo@52.0.23 react@18.3.1 react-native@0.76.5',
  'packages/api': 'zod@3.24.1 express@4.21.2 googleapis@144.0.0 @aws-sdk/client-s3@3.721.0 stripe@17.5.0',
  'packages/infra': 'aws-cdk-lib@2.173.4 constructs@10.4.2',
}

function manifests(): Record<string, string> {
  const files = Object.entries(PACKAGES).map(([folder, list]) => {
    const dependencies = Object.fromEntries(list.split(' ').map((spec) => spec.split(/(?<=.)@/)))
    const own = folder === '.' ? {name: 'shop', workspaces: ['apps/*', 'packages/*']} : {name: folder.replace('/', '-')}
    return [`${folder}/package.json`, JSON.stringify({...own, private: true, dependencies})]
  })
  return {...Object.fromEntries(files), '.gitignore': 'node_modules\n'}
}

function sourceFiles(count: number): Record<string, string> {
  const files = Array.from({length: count}, (_, index) => [
    `src/${index % 40}/${index}.js`,
    `export default ${index}\n`,
  ])
  return Object.fromEntries(files)
}

const RESOLVES_HERE = `case "$(cd packages/api && node -p 'require.resolve("zod")')" in "$PWD"/*) ;; *) exit 9;; esac`

export const PLAIN: Project = {create: async (arena) => arena.write(sourceFiles(2000)), proof: ''}

export const WITH_PNPM: Project = {
  async create(arena) {
    const pnpm = join(await installPinned('pnpm'), 'pnpm')
    const settings = {
      packages: ['apps/*', 'packages/*'],
      storeDir: join(downloadsOf(arena), 'pnpm'),
      ignoreScripts: true,
    }
    arena.write({...sourceFiles(2000), ...manifests(), 'pnpm-workspace.yaml': JSON.stringify(settings)})
    // With this user's environment, which names the registry.
    execFileSync(pnpm, ['install', '--no-frozen-lockfile'], {cwd: arena.project, stdio: 'ignore'})
    arena.program('pnpm', `exec '${pnpm}' "$@"`)
  },
  install: 'pnpm install --offline --frozen-lockfile --trust-lockfile',
  proof: RESOLVES_HERE,
}

export const WITH_NPM: Project = {
  async create(arena) {
    const npmrc = `cache=${join(downloadsOf(arena), 'npm')}\nignore-scripts=true\nlegacy-peer-deps=true\naudit=false\nfund=false\n`
    arena.write({...sourceFiles(2000), ...manifests(), '.npmrc': npmrc})
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => name !== 'npm_config_cache'))
    execFileSync(NPM, ['install', '--omit-lockfile-registry-resolved=false'], {
      cwd: arena.project,
      env,
      stdio: 'ignore',
    })
    arena.program('npm', `exec '${NPM}' "$@"`)
  },
  install: 'npm ci --offline',
  proof: RESOLVES_HERE,
}
