import {join} from 'node:path'
import {installPinned, PINNED} from '../scripts/pinned.js'
import {Arena} from './arena.js'
import type {Job, Tool} from './job.js'

export interface Measurement {
  name: string
  medianMs: number
  peakMegabytes: number
}

export const OMA = join(import.meta.dirname, '../bin/run.js')

/** Times the tools in turns, so that a busy moment hits all of them. */
export async function measure(job: Job): Promise<Measurement[]> {
  const contenders: Contender[] = []
  try {
    for (const tool of Object.keys(job.commands) as Exclude<Tool, 'sh'>[]) {
      if (tool === 'oma') contenders.push(new Contender(tool, job, tool, OMA))
      else contenders.push(new Contender(PINNED[tool], job, tool, join(await installPinned(tool), tool)))
    }
    if (job.baseline) {
      contenders.push(new Contender(`oma, ${job.baseline.name}`, {...job, prepare: job.baseline.prepare}, 'oma', OMA))
    }
    if (job.byHand) contenders.push(new Contender(job.byHand.name, job, 'sh', job.byHand.script))
    const peaks = contenders.map((contender) => contender.warmUp())
    for (let round = 1; round <= job.rounds; round++) for (const contender of contenders) contender.time(round)
    return contenders.map(({name, times}, index) => ({
      name,
      medianMs: median(times),
      peakMegabytes: peaks[index] as number,
    }))
  } finally {
    for (const {arena} of contenders) arena.remove()
  }
}

class Contender {
  readonly arena = new Arena()
  readonly times: number[] = []
  readonly name: string
  private readonly tool: Tool
  private readonly job: Job
  private readonly script: string

  constructor(name: string, job: Job, tool: Tool, script: string) {
    this.name = name
    this.job = job
    this.tool = tool
    this.script = script
  }

  /** Prepares, and returns the peak memory of an untimed round. */
  warmUp(): number {
    const {arena} = this
    this.job.prepare?.(arena, (args) => arena.run([process.execPath, this.script, ...args]), this.tool)
    arena.git('add', '-A')
    arena.git('commit', '-qm', 'Start')
    return arena.peakOf((nodeFlags) => this.round(0, nodeFlags))
  }

  time(round: number): void {
    this.times.push(this.round(round, []))
  }

  private round(round: number, nodeFlags: string[]): number {
    const {job, arena, tool} = this
    job.reset?.(arena)
    arena.takeLaunches()
    const startedAt = Date.now()
    const started = performance.now()
    const finished = arena.run(
      tool === 'sh'
        ? ['/usr/bin/env', `NODE_OPTIONS=${nodeFlags.join(' ')}`, 'sh', '-c', this.script]
        : [process.execPath, ...nodeFlags, this.script, ...(job.commands[tool]?.(round) ?? [])],
    )
    const elapsed = performance.now() - started
    if (job.didTheJob(finished, arena, tool)) return job.doneAt ? job.doneAt(arena) - startedAt : elapsed
    throw new Error(`${tool} did not do "${job.name}" (exit ${finished.exitCode}): ${finished.stdout.slice(-500)}`)
  }
}

export function figures({medianMs, peakMegabytes}: Omit<Measurement, 'name'>): string {
  return `${Math.round(medianMs)} ms, ${Math.round(peakMegabytes)} MB`
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] as number
}
