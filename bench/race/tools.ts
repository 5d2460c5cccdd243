import {writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {installPinned, PINNED} from '../../scripts/pinned.js'
import type {Arena} from '../arena.js'
import {OMA} from '../measure.js'
import type {Project} from './projects.js'

export const AT_ONCE = 4

/** A tool that gives each task a worktree, and brings the work back into the checkout. */
export interface Racer {
  name: string
  /** The others merge commits, so their agents must make one. */
  needsCommits: boolean
  command(arena: Arena, tasks: string[], project: Project): Promise<string[]>
}

export function oma(...flags: string[]): Racer {
  return {
    name: ['oma', ...flags].join(' '),
    needsCommits: false,
    command: async (_arena, tasks) => [
      ...[process.execPath, OMA, 'agent:parallel', '-m', 'claude', '-j', String(AT_ONCE), ...flags],
      ...['-i', ...tasks.map((task) => `debug:${task}:./`)],
    ],
  }
}

/** A library, so this is the program that its user would write. It runs with no container, which is its fastest way. */
export const sandcastle: Racer = {
  name: PINNED.sandcastle,
  needsCommits: true,
  async command(arena, tasks, {install}) {
    const dist = join(await installPinned('sandcastle'), '../@ai-hero/sandcastle/dist')
    const hooks = install ? {host: {onWorktreeReady: [{command: install, timeoutMs: 600_000}]}} : {}
    const script = join(arena.base, 'sandcastle.mjs')
    writeFileSync(
      script,
      `import {execFileSync} from 'node:child_process'
      import {claudeCode, run} from '${dist}/index.js'
      import {noSandbox} from '${dist}/sandboxes/no-sandbox.js'
      const waiting = ${JSON.stringify(tasks)}
      async function work() {
        while (waiting.length > 0) {
          const branch = waiting.shift()
          // Each run writes to git's global config, and parallel ones would fail on its lock.
          const sandbox = noSandbox({env: {GIT_CONFIG_GLOBAL: process.env.TMPDIR + '/' + branch}})
          const agent = claudeCode('model', {captureSessions: false})
          await run({agent, sandbox, prompt: branch, hooks: ${JSON.stringify(hooks)}, branchStrategy: {type: 'branch', branch}})
          execFileSync('git', ['merge', '--quiet', '--no-edit', branch])
        }
      }
      await Promise.all(Array.from({length: ${AT_ONCE}}, work))`,
    )
    return [process.execPath, script]
  },
}

export const ralphy: Racer = {
  name: PINNED.ralphy,
  needsCommits: true,
  async command(arena, tasks) {
    arena.write({'prd.yaml': JSON.stringify({tasks: tasks.map((title) => ({title, completed: false}))})})
    const flags = `--yaml prd.yaml --parallel --max-parallel ${AT_ONCE} --fast --no-browser --max-retries 1`
    const program = `../ralphy-cli/dist/ralphy-${process.platform}-${process.arch}`
    return [join(await installPinned('ralphy'), program), ...flags.split(' ')]
  },
}
