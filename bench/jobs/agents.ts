import {rmSync} from 'node:fs'
import {join} from 'node:path'
import {namesIn} from '../../src/lib/base/files.js'
import type {Job} from '../job.js'

const VENDOR_FOLDERS = ['.claude', '.codex', '.qwen']

function agents(count: number, folder: string, extraKeys: string): Record<string, string> {
  const body = 'Read the code first, change only what the task needs, and say what you ran.\n'.repeat(60)
  const files = Array.from({length: count}, (_, index) => [
    `${folder}/agent-${index}.md`,
    `---\nname: agent-${index}\ndescription: Looks after area ${index}. Use it when that area changes.\n${extraKeys}\n---\n${body}`,
  ])
  return Object.fromEntries(files)
}

export const ownAgents = (count: number): Record<string, string> =>
  agents(count, '.agents/agents', 'tools: Read, Grep, Bash\nmodel: inherit')

export const AGENT_JOBS: Job[] = [
  {
    name: 'agent:spawn, 400 agents present',
    rounds: 15,
    commands: {oma: (round) => ['agent:spawn', 'backend', 'Do it', `s${round}`, '-m', 'claude']},
    prepare: (arena) => arena.write(ownAgents(400)),
    baseline: {name: 'no agent file'},
    didTheJob: ({exitCode}) => exitCode === 0,
  },
  {
    name: 'sync of 400 agents to 3 vendors',
    rounds: 7,
    commands: {
      oma: () => ['agent:sync', '--vendor', 'claude,codex,qwen'],
      rulesync: () => ['generate', '--targets', 'claudecode,codexcli,qwencode', '--features', 'subagents'],
    },
    prepare: (arena, _run, tool) =>
      arena.write(tool === 'oma' ? ownAgents(400) : agents(400, '.rulesync/subagents', 'targets: ["*"]')),
    reset(arena) {
      for (const folder of VENDOR_FOLDERS) rmSync(join(arena.project, folder), {recursive: true, force: true})
    },
    didTheJob: (_finished, arena) =>
      VENDOR_FOLDERS.every((folder) => namesIn(join(arena.project, folder, 'agents')).length === 400),
  },
]
