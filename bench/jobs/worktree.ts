import {execFileSync} from 'node:child_process'
import {existsSync, readFileSync, rmSync, statSync, symlinkSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {findProgram} from '../../src/lib/process/find-program.js'
import type {Arena} from '../arena.js'
import type {Job} from '../job.js'

/** Node's own: under `npm run`, the first on PATH is one of oma's dependencies. */
const NPM = findProgram('./npm', dirname(process.execPath)) ?? (findProgram('npm', '/') as string)

/** A React and Express monorepo with the usual tools. */
const PROJECT = {
  'package.json': {
    name: 'shop',
    workspaces: ['apps/*', 'packages/*'],
    devDependencies: {eslint: '9.17.0', jest: '29.7.0', prettier: '3.4.2', typescript: '5.7.2', vite: '6.0.7'},
  },
  'apps/api/package.json': {name: 'api', dependencies: {express: '4.21.2', lib: '*'}},
  'apps/web/package.json': {name: 'web', dependencies: {react: '18.3.1', 'react-dom': '18.3.1', lib: '*'}},
  'packages/lib/package.json': {name: 'lib', version: '1.0.0', dependencies: {lodash: '4.17.21', zod: '3.24.1'}},
}

/** Notes where it ran, if the first and the last package and a workspace's link are there. */
const PROVE_READY =
  'for name in @babel/core zod lib; do test -f node_modules/$name/package.json || exit 1; done; pwd > "$TMPDIR/ready"'

function prepare(arena: Arena): void {
  const {PATH, HOME} = arena.env
  const manifests = Object.entries(PROJECT).map(([file, manifest]) => [file, JSON.stringify(manifest)])
  arena.write({...Object.fromEntries(manifests), '.gitignore': 'node_modules\n'})
  // With this user's registry, but into the arena's cache, where the offline install looks.
  const flags = ['--cache', join(HOME, '.npm'), '--omit-lockfile-registry-resolved=false', '--ignore-scripts']
  execFileSync(NPM, ['install', '--no-audit', ...flags], {cwd: arena.project, stdio: 'ignore'})
  symlinkSync(NPM, join(PATH, 'npm'))
  arena.vendor(`cd "$(git rev-parse --show-toplevel)"; ${PROVE_READY}`)
}

const proofIn = (arena: Arena): string => join(arena.env.TMPDIR, 'ready')

function ranInWorktree(arena: Arena): boolean {
  return existsSync(proofIn(arena)) && readFileSync(proofIn(arena), 'utf8').trim() !== arena.project
}

const wholeRun: Job = {
  name: 'worktree with dependencies, whole run',
  rounds: 5,
  commands: {
    oma: (round) => ['agent:spawn', 'backend', 'Do it', `s${round}`, '-m', 'claude', '--isolation', 'worktree'],
  },
  byHand: {
    name: 'git worktree add, npm ci --offline',
    script: `git worktree add -qf --detach ../by-hand && cd ../by-hand && npm ci --offline --no-audit --no-fund 2>&1 && { ${PROVE_READY}; }`,
  },
  prepare,
  reset(arena) {
    for (const path of [proofIn(arena), join(arena.base, 'by-hand')]) rmSync(path, {recursive: true, force: true})
  },
  didTheJob: ({exitCode}, arena) => exitCode === 0 && ranInWorktree(arena),
}

export const WORKTREE_JOBS: Job[] = [
  // Until the agent starts. The whole run also looks for changes and removes the worktree, which the baseline does not.
  {...wholeRun, name: 'worktree with dependencies, until ready', doneAt: (arena) => statSync(proofIn(arena)).mtimeMs},
  wholeRun,
]
