import {statSync} from 'node:fs'
import {join} from 'node:path'
import type {Arena} from '../arena.js'
import type {Job} from '../job.js'

const startMark = (arena: Arena): string => join(arena.env.TMPDIR, 'started')

function manyFiles(count: number): Record<string, string> {
  return Object.fromEntries(
    Array.from({length: count}, (_, index) => [`src/${index % 1000}/${index}.js`, `${index}\n`]),
  )
}

/** Each task adds a file. */
function writers(count: number): Job {
  const tasks = Array.from({length: count}, (_, index) => ({agent: 'backend', task: `${index}`}))
  return {
    name: `${count} writers`,
    rounds: count > 1000 ? 1 : 3,
    commands: {oma: () => ['agent:parallel', 'tasks.yaml', '-m', 'claude', '-j', '4']},
    prepare(arena) {
      arena.write({...manyFiles(200), 'tasks.yaml': JSON.stringify({tasks})})
      arena.vendor('task=$(cat); echo $task > out-$task.txt')
    },
    reset: (arena) => arena.git('clean', '-fdxq'),
    didTheJob: ({exitCode}, arena) => exitCode === 0 && arena.takeLaunches() === count,
  }
}

export const WORKTREE_JOBS: Job[] = [
  {
    name: 'a warm worktree of 100,000 tracked files, until the agent starts',
    rounds: 5,
    commands: {oma: () => ['agent:spawn', 'backend', 'Do it', '-m', 'claude']},
    prepare(arena) {
      arena.write(manyFiles(100_000))
      arena.vendor(`echo > '${startMark(arena)}'; echo change >> src/0/0.js`)
    },
    doneAt: (arena) => statSync(startMark(arena)).mtimeMs,
    didTheJob: ({exitCode}, arena) => exitCode === 0 && arena.takeLaunches() === 1,
  },
  writers(200),
  writers(2000),
]
