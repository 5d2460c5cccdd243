// The whole job beside the tools that do it too: writing tasks in worktrees, until all work is back in the checkout.
import {existsSync, readdirSync, rmSync, statSync} from 'node:fs'
import {join} from 'node:path'
import {MEGABYTE} from '../../src/lib/base/units.js'
import {diskUsage} from '../../src/lib/worktrees/provision/tools.js'
import {Arena} from '../arena.js'
import {median} from '../measure.js'
import {PLAIN, type Project, WITH_NPM, WITH_PNPM} from './projects.js'
import {oma, type Racer, ralphy, sandcastle} from './tools.js'

interface Race {
  name: string
  project: Project
  tasks: number
  laterRounds: number
  racers: Racer[]
}

const RACES: Race[] = [
  {name: '24 writers, 2,000 files', project: PLAIN, tasks: 24, laterRounds: 5, racers: [oma(), sandcastle, ralphy]},
  {
    name: '8 writers, pnpm',
    project: WITH_PNPM,
    tasks: 8,
    laterRounds: 3,
    racers: [oma(), oma('--sandbox=off'), sandcastle],
  },
  {name: '8 writers, npm', project: WITH_NPM, tasks: 8, laterRounds: 1, racers: [oma(), sandcastle]},
]
const PROGRAMS = ['bash', 'env', 'grep', 'which', 'sed', 'dirname', 'uname', 'rm', 'mkdir', 'cp']
const RESULT = {type: 'result', subtype: 'success', is_error: false, result: '<promise>COMPLETE</promise>', usage: {}}

export async function benchRace(words: string[]): Promise<void> {
  const chosen = RACES.filter(({name}) => words.some((word) => name.includes(` ${word}`)))
  console.log(
    '\n| Job | Tool | First run | Later runs | First agent starts | Worktrees on disk |\n|---|---|---|---|---|---|',
  )
  for (const race of chosen.length > 0 ? chosen : RACES) {
    const lanes = race.racers.map((racer) => new Lane(race, racer))
    try {
      for (const lane of lanes) await lane.prepare()
      for (let round = 0; round <= race.laterRounds; round++) for (const lane of lanes) await lane.time(round)
      for (const lane of lanes) console.log(await lane.row(lanes[0] as Lane))
    } finally {
      for (const {arena} of lanes) arena.remove()
    }
  }
}

/** One tool in one race. */
class Lane {
  readonly arena = new Arena()
  private readonly times: number[] = []
  private readonly waits: number[] = []
  private readonly startMark = join(this.arena.env.TMPDIR, 'started')
  private readonly race: Race
  private readonly racer: Racer

  constructor(race: Race, racer: Racer) {
    this.race = race
    this.racer = racer
  }

  async prepare(): Promise<void> {
    const {arena, race, racer, startMark} = this
    arena.offer(PROGRAMS)
    await race.project.create(arena)
    const steps = [
      '[ "$1" = --version ] && exec echo 9.9.9',
      `[ -e '${startMark}' ] || echo > '${startMark}'`,
      `task=$(echo "$* $(cat)" | grep -o 'JOB_[0-9_]*' | head -1)`,
      race.project.proof,
      'echo $task > $task.txt',
      racer.needsCommits ? 'git add $task.txt && git commit -qm $task' : '',
      `echo '${JSON.stringify(RESULT)}'`,
    ]
    arena.program('claude', steps.join('\n'))
    arena.git('config', 'user.name', 'Bench')
    arena.git('config', 'user.email', 'bench@example.com')
    arena.git('add', '-A')
    arena.git('commit', '-qm', 'Start')
    arena.git('tag', 'start')
  }

  async time(round: number): Promise<void> {
    const {arena, race, racer, startMark} = this
    const tasks = Array.from({length: race.tasks}, (_, index) => `JOB_${round}_${index}`)
    const command = await racer.command(arena, tasks, race.project)
    // Or one tool would pay for writing out the files of the one before.
    arena.run(['/bin/sync'])
    const startedAt = Date.now()
    const {stdout} = arena.run(command)
    this.times.push(Date.now() - startedAt)
    if (!tasks.every((task) => existsSync(join(arena.project, `${task}.txt`))))
      throw new Error(`${racer.name} did not do "${race.name}": ${stdout.slice(-1000)}`)
    this.waits.push(statSync(startMark).mtimeMs - startedAt)
    arena.git('reset', '-q', '--hard', 'start')
    for (const path of [startMark, ...tasks.map((task) => join(arena.project, `${task}.txt`))])
      rmSync(path, {force: true})
  }

  async row(reference: Lane): Promise<string> {
    const later = (values: number[]): number => median(values.slice(1))
    const timing = (of: (times: number[]) => number): string =>
      seconds(of(this.times)) + (this === reference ? '' : ` (${(of(this.times) / of(reference.times)).toFixed(1)}x)`)
    const cells = [timing(([first]) => first as number), timing(later), seconds(later(this.waits)), await this.disk()]
    return `| ${this.race.name} | ${this.racer.name} | ${cells.join(' | ')} |`
  }

  private async disk(): Promise<string> {
    const {project, env} = this.arena
    const pools = readdirSync(env.HOME).filter((name) => ['oma-worktrees', 'Library'].includes(name))
    if (pools.length === 0) return ''
    const [pool, checkout] = await Promise.all([
      diskUsage(pools.map((name) => join(env.HOME, name))),
      diskUsage([project]),
    ])
    return `${Math.round(pool / MEGABYTE)} MB, for a checkout of ${Math.round(checkout / MEGABYTE)} MB`
  }
}

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(2)} s`
}
