import type {Arena, Finished} from './arena.js'

export type Peer = 'oh-my-agent' | 'oh-my-ag' | 'rulesync'
export type Tool = 'oma' | 'sh' | Peer

export interface Job {
  name: string
  rounds: number
  /** The arguments for each tool that has this job. `round` makes names unique. */
  commands: Partial<Record<Tool, (round: number) => string[]>>
  /** Runs once for each tool. What it leaves is committed. */
  prepare?(arena: Arena, run: (args: string[]) => Finished, tool: Tool): void
  /** oma on the same job, prepared without the thing whose cost the job is to show. */
  baseline?: {name: string; prepare?: Job['prepare']}
  /** The shell command with which a user would do the job without any tool. Its peak memory is that of its Node. */
  byHand?: {name: string; script: string}
  /** Runs before each round, untimed. */
  reset?(arena: Arena): void
  /** When the job was done, in ms since 1970, if that is before the command ends. */
  doneAt?(arena: Arena): number
  /** A time counts only if the tool did the job. */
  didTheJob(finished: Finished, arena: Arena, tool: Tool): boolean
}
