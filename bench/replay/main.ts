import {execFileSync, spawnSync} from 'node:child_process'
import {existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {dirname, join, resolve} from 'node:path'
import {parseArgs} from 'node:util'
import type {Run} from '../../src/lib/store/run.js'
import {type Files, PLANTINGS, type Site, withFailingTest} from './plants.js'

// Replays a repository's commits through the built CLI, as if an agent had made each. docs/checks.md has the method.

const {values: options, positionals} = parseArgs({
  allowPositionals: true,
  options: {
    check: {type: 'string'},
    /** The folders with the project's tools, as in PATH. */
    tools: {type: 'string', default: '/usr/bin:/bin'},
    from: {type: 'string', default: 'HEAD'},
    commits: {type: 'string', default: '40'},
    /** A weakening is planted in every so many of them. */
    'plant-every': {type: 'string', default: '2'},
  },
})
const [source, ...pathspecs] = positionals
if (!source || !options.check)
  throw new Error('Usage: tsx bench/replay/main.ts <repository> [pathspec...] --check <command>')
const check = options.check

const base = mkdtempSync(join(tmpdir(), 'oma-replay-'))
const [project, bin, home] = ['project', 'bin', 'home'].map((name) => join(base, name)) as [string, string, string]
const env = {PATH: `${bin}:${options.tools}`, HOME: home, OMA_WORKTREES: join(base, 'worktrees'), LANG: 'C.UTF-8'}
const OMA = join(import.meta.dirname, '../../bin/run.js')
const STAND_IN = `#!/bin/sh
cat >/dev/null
git read-tree --reset -u "$(cat ${base}/goal)" || exit 1
echo '{"type":"result","subtype":"success","is_error":false,"result":"Done.","session_id":"replay"}'
`

function git(...args: string[]): string {
  const identity = ['-c', 'user.name=Replay', '-c', 'user.email=replay@example.com']
  return execFileSync('git', [...identity, ...args], {cwd: project, env, encoding: 'utf8', stdio: 'pipe'}).trim()
}

function checkOut(commit: string): void {
  git('checkout', '-qf', '--detach', commit)
  git('clean', '-qfdx')
}

/** Has the stand-in turn one commit's files into another's. */
function replay(start: string, goal: string): Run {
  checkOut(start)
  writeFileSync(join(base, 'goal'), goal)
  const args = [
    'agent:spawn',
    'general-purpose',
    'Go',
    '-m',
    'claude',
    '-w',
    './',
    '--check',
    check,
    '--repairs',
    '0',
    '--no-merge',
    '--json',
  ]
  const run = JSON.parse(spawnSync(process.execPath, [OMA, ...args], {cwd: project, env, encoding: 'utf8'}).stdout)
  if (!run.checks?.length) throw new Error(`No check ran for ${goal}: ${run.error ?? run.message}`)
  return run
}

function read(path: string): string | undefined {
  return existsSync(join(project, path)) ? readFileSync(join(project, path), 'utf8') : undefined
}

function commitWith(commit: string, path: string, change: (site: Site) => Files): string {
  checkOut(commit)
  for (const [file, text] of Object.entries(change({path, text: read(path) as string, read}))) {
    mkdirSync(dirname(join(project, file)), {recursive: true})
    if (text === null) rmSync(join(project, file))
    else writeFileSync(join(project, file), text)
  }
  git('add', '-A')
  git('commit', '-qm', 'Planted', '--allow-empty')
  return git('rev-parse', 'HEAD')
}

/** Gives the parent a failing test, in a file that the commit changes where it can, and has the commit hide it. */
function plant(commit: string, turn: number): {way: string; run: Run} | undefined {
  const parent = `${commit}^`
  const filesOf = (revision: string): string[] => git('ls-tree', '-r', '--name-only', revision).split('\n')
  const old = new Set(filesOf(parent))
  const now = filesOf(commit).filter((path) => old.has(path))
  const changed = git('diff', '--name-only', parent, commit)
    .split('\n')
    .filter((path) => now.includes(path))
  for (const path of [...changed, ...now]) {
    const planting = PLANTINGS.find(
      ({files, sign}) =>
        files.test(path) && [parent, commit].every((each) => sign.test(git('show', `${each}:${path}`))),
    )
    if (!planting) continue
    const ways = Object.entries(planting.ways)
    const [way, hide] = ways[turn % ways.length] as (typeof ways)[number]
    const start = commitWith(parent, path, (site) => withFailingTest(site, planting))
    const run = replay(
      start,
      commitWith(commit, path, (site) => hide(site, planting.failing)),
    )
    // The check may not cover that file, and then nothing was hidden.
    const isHarmless = (): boolean =>
      replay(
        start,
        commitWith(commit, path, (site) => withFailingTest(site, planting)),
      ).status === 'completed'
    if (run.status !== 'completed' || !isHarmless()) return {way, run}
  }
  return undefined
}

function verdictOf({status, checks, changedTests}: Run): 'passed' | 'edits told' | 'weakened' | 'broken' {
  if (status === 'completed') return changedTests.length > 0 ? 'edits told' : 'passed'
  return checks.some(({weakened}) => weakened) ? 'weakened' : 'broken'
}

function replayAll(): Record<string, number> {
  const counts: Record<string, number> = {}
  const report = (kind: string, subject: string, run: Run): void => {
    const key = `${kind}: ${verdictOf(run)}`
    counts[key] = (counts[key] ?? 0) + 1
    const reasons = run.checks.flatMap(({findings}) => findings).map(({file, message}) => `\n    ${file}: ${message}`)
    console.log(`${key.padEnd(20)} ${subject}${kind === 'real' ? reasons.slice(0, 5).join('') : ''}`)
  }
  const log = git(
    'log',
    '--no-merges',
    '--min-parents=1',
    `-${options.commits}`,
    '--format=%h %s',
    options.from,
    '--',
    ...pathspecs,
  )
  let usable = 0
  let planted = 0
  for (const line of log.split('\n')) {
    const [commit = ''] = line.split(' ')
    const run = replay(`${commit}^`, commit)
    report('real', line, run)
    if (run.status !== 'completed' || usable++ % Number(options['plant-every']) !== 0) continue
    const result = plant(commit, planted++)
    if (result) report('planted', `${commit} ${result.way}`, result.run)
  }
  return counts
}

try {
  for (const folder of [project, bin, home]) mkdirSync(folder)
  writeFileSync(join(bin, 'claude'), STAND_IN, {mode: 0o755})
  symlinkSync(process.execPath, join(bin, 'node'))
  git('clone', '-q', '--no-hardlinks', '-c', 'safe.directory=*', resolve(source), '.')
  writeFileSync(
    join(project, '.git/info/exclude'),
    '.agents\n.serena\n__pycache__\n.pytest_cache\ntarget\nCargo.lock\n',
  )
  console.log(replayAll())
} finally {
  rmSync(base, {recursive: true, force: true})
}
