import {readdirSync, readFileSync, readlinkSync} from 'node:fs'
import {hostname} from 'node:os'
import {outputOf} from './spawn.js'

/** Pids are reused, so a process is its pid and its start time. */
export interface ProcessId {
  pid: number
  /** Comparable on one machine only; the unit depends on the system. */
  startTime: number
}

export interface ProcessInfo extends ProcessId {
  parent: number
  group: number
  /** Dead, but not yet collected by its parent. */
  zombie: boolean
}

export interface ProcessTable {
  list(): ProcessInfo[]
  find(pid: number): ProcessInfo | undefined
  /** The environment as one text; empty when it cannot be read. */
  environment(pid: number): string
  /** Equal for two observers when their pids and start times mean the same. */
  scope(): string
}

/** A process can vanish at any moment, and other users' processes are closed to us. */
function orEmpty(read: () => string): string {
  try {
    return read()
  } catch {
    return ''
  }
}

const readProc = (path: string): string => orEmpty(() => readFileSync(`/proc/${path}`, 'utf8'))

export const procTable: ProcessTable = {
  list: () => readdirSync('/proc').flatMap((name) => (/^\d/.test(name) && procTable.find(Number(name))) || []),
  find(pid) {
    const stat = readProc(`${pid}/stat`)
    if (!stat) return undefined
    // The program's name comes in brackets and may itself hold brackets and spaces.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20)
    const [state, parent, group] = fields
    return {pid, parent: Number(parent), group: Number(group), startTime: Number(fields[19]), zombie: state === 'Z'}
  },
  environment: (pid) => readProc(`${pid}/environ`),
  scope: () => `${readProc('sys/kernel/random/boot_id').trim()} ${orEmpty(() => readlinkSync('/proc/self/ns/pid'))}`,
}

const PS_COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'lstart'].flatMap((column) => ['-o', `${column}=`])

function ps(...args: string[]): string {
  const env = {PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC'}
  return orEmpty(() => outputOf('ps', args, env))
}

function parsePs(output: string): ProcessInfo[] {
  return [...output.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S+) +(.+)$/gm)].map(([, pid, parent, group, state, start]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    startTime: Date.parse(`${start} UTC`),
    zombie: state?.[0] === 'Z',
  }))
}

/** For systems without `/proc`, such as macOS. */
export const psTable: ProcessTable = {
  list: () => parsePs(ps('-A', ...PS_COLUMNS)),
  find: (pid) => parsePs(ps('-p', String(pid), ...PS_COLUMNS))[0],
  environment: (pid) => ps('eww', '-o', 'command=', '-p', String(pid)),
  scope: hostname,
}

export const processTable: ProcessTable = process.platform === 'linux' ? procTable : psTable

export function identify(pid: number, table = processTable): ProcessId | undefined {
  const found = table.find(pid)
  return found && {pid, startTime: found.startTime}
}

export function isAlive({pid, startTime}: ProcessId, table = processTable): boolean {
  const found = table.find(pid)
  return found?.startTime === startTime && !found.zombie
}
