import {execFileSync} from 'node:child_process'
import {join} from 'node:path'
import {enterInLedger} from '../../src/lib/store/ledger.js'
import {readSpec} from '../../src/lib/store/read-spec.js'
import type {RunOwner, RunRecord} from '../../src/lib/store/record.js'
import {RunStore} from '../../src/lib/store/store.js'
import type {Arena} from '../arena.js'
import type {Job} from '../job.js'

const COMMITS = 3000
const RUNS = 10_000

/** Commits of the last 25 days by 8 authors, each of which edits 3 of 200 files. */
function importHistory(arena: Arena): void {
  const now = Math.floor(Date.now() / 1000)
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`
  const commits = Array.from({length: COMMITS}, (_, index) => {
    const files = [0, 1, 2].map((slot) => {
      const file = (index * 7 + slot * 67) % 200
      const lines = Array.from({length: 30}, (_, line) => `const value${line} = ${line % 10 ? file : index}\n`)
      return `M 100644 inline ${file % 4 ? 'src' : 'test'}/file-${file}.js\n${data(lines.join(''))}`
    })
    const person = `Author ${index % 8} <author${index % 8}@example.com> ${now - (COMMITS - index) * 720} +0000`
    const subject = `${['feat', 'fix', 'docs'][index % 3]}: change ${index}`
    return `commit refs/heads/main\ncommitter ${person}\n${data(subject)}${files.join('')}`
  })
  execFileSync('git', ['fast-import', '--quiet'], {cwd: arena.project, env: arena.env, input: commits.join('')})
  arena.git('checkout', '-q', 'main')
  // The peer fetches, and then reads origin/main.
  const origin = join(arena.base, 'origin.git')
  arena.git('clone', '-q', '--bare', '.', origin)
  arena.git('remote', 'add', 'origin', origin)
  arena.git('fetch', '-q', 'origin')
}

/** Copies of one real run, with all of its files, as one plan in each session. */
function storeRuns(sessions: number): Job['prepare'] {
  return (arena, run) => {
    run(['agent:spawn', 'backend', 'Do it', 's0'])
    const store = new RunStore(arena.project)
    const model = store.read('s0', 'backend') as RunRecord & {owner: RunOwner}
    for (let index = 1; index < RUNS; index++) {
      const [session, task] = [`s${index % sessions}`, `backend-${index}`]
      const owner = {...model.owner, position: Math.floor(index / sessions)}
      const record = {...model, id: `${session}/${task}`, session, task, owner}
      store.ensureSession(session)
      store.add(record, readSpec(store, model))
      enterInLedger(store, record)
      const stem = join('.agents/results', session, task)
      arena.write({[`${stem}.log`]: '', [`${stem}.events.jsonl`]: ''})
    }
  }
}

function withManyRuns(command: string, isWhole: (report: {tasks?: number; hasMore?: boolean}) => boolean): Job[] {
  return [1, RUNS].map((sessions) => ({
    name: `${command}, 10,000 runs in ${sessions === 1 ? 'one session' : '10,000 sessions'}`,
    rounds: 21,
    commands: {oma: () => [command, '--json']},
    prepare: storeRuns(sessions),
    baseline: {name: 'no runs'},
    didTheJob: ({exitCode, stdout}, arena) =>
      exitCode === 0 && isWhole(JSON.parse(stdout)) === new RunStore(arena.project).hasRuns('s0'),
  }))
}

const retro = (): string[] => ['retro', '30d', '--json']

export const REPORT_JOBS: Job[] = [
  {
    name: 'retro, 3,000 commits',
    rounds: 15,
    commands: {oma: retro, 'oh-my-ag': retro},
    prepare: importHistory,
    // oma also sees the commit of the prepared files, which the origin lacks. The peer prints more than its JSON.
    didTheJob: ({stdout}, _arena, tool) => stdout.includes(`"commits": ${COMMITS + Number(tool === 'oma')},`),
  },
  ...withManyRuns('stats', ({tasks}) => tasks === RUNS),
  ...withManyRuns('run:list', ({hasMore}) => hasMore === true),
]
