import {setImmediate as nextTurn, setTimeout as sleep} from 'node:timers/promises'
import {currentEnv} from '../base/environment.js'
import {type ProcessId, type ProcessInfo, type ProcessTable, processTable} from './table.js'

/** Holds one marker for each run that a process descends from, so it also tells how deeply oma is nested. */
export const MARKERS_VARIABLE = 'OMA_RUNS'

/** Shorter for a nested oma, which must be done with its own agents before the one above it loses patience. */
const POLITE_MS = 2500 / (1 + inheritedMarkers().length)
const FORCED_MS = 2000
const POLL_MS = 25

/** Read once for all the trees that share a listing. */
const environments = new WeakMap<ProcessInfo, string>()

export function newMarker(): string {
  return `${process.pid}-${Math.random().toString(36).slice(2).padEnd(11, '0')}`
}

export function inheritedMarkers(): string[] {
  return (currentEnv()[MARKERS_VARIABLE] ?? '').split(',').filter(Boolean)
}

export interface TreeOrigin {
  /** Unique to the run, and in the environment of all that it starts. */
  marker: string
  /** The first process, which leads a group of its own. Null when it is not known. */
  root: ProcessId | null
  /** No process older than this can belong to the tree. */
  since: number
  justLaunched?: boolean
}

/**
 * All that one launch started. Vendors put shell tools in sessions of their own, and those can lose their parent, so
 * neither the process group nor ancestry is enough; the marker finds the rest.
 */
export class ProcessTree {
  private readonly known = new Map<number, number>()
  private ownsGroup: boolean
  private readonly origin: TreeOrigin
  private readonly table: ProcessTable

  constructor(origin: TreeOrigin, table = processTable) {
    this.origin = origin
    this.table = table
    this.ownsGroup = origin.justLaunched ?? false
    if (origin.root) this.known.set(origin.root.pid, origin.root.startTime)
  }

  /** The living members. They are remembered, for one that later loses its parent and has no marker. */
  scan(processes: ProcessInfo[], {byMarker = true} = {}): ProcessInfo[] {
    const {marker, root, since} = this.origin
    // A group's id is its leader's pid, and can go to a stranger once the group has been empty.
    const leader = processes.find(({pid}) => pid === root?.pid)
    if (leader) this.ownsGroup = leader.startTime === root?.startTime
    else this.ownsGroup &&= processes.some(({group}) => group === root?.pid)
    const children = new Map<number, ProcessInfo[]>()
    const members: ProcessInfo[] = []
    for (const entry of processes) {
      if (entry.startTime < since || entry.zombie || entry.pid === process.pid) continue
      const belongs =
        this.known.get(entry.pid) === entry.startTime ||
        (this.ownsGroup && entry.group === root?.pid) ||
        (byMarker && this.environmentOf(entry).includes(marker))
      if (belongs) members.push(entry)
      else if (!children.get(entry.parent)?.push(entry)) children.set(entry.parent, [entry])
    }
    for (const member of members) members.push(...(children.get(member.pid) ?? []))
    this.known.clear()
    for (const {pid, startTime} of members) this.known.set(pid, startTime)
    return members
  }

  private environmentOf(entry: ProcessInfo): string {
    if (!environments.has(entry)) environments.set(entry, this.table.environment(entry.pid))
    return environments.get(entry) as string
  }

  /** SIGTERM, then SIGKILL for what ignores it. Returns the pids that even that did not end. */
  async end(): Promise<number[]> {
    const started = performance.now()
    const asked = new Set<number>()
    for (;;) {
      const pids = this.scan(await nextListing(this.table)).map(({pid}) => pid)
      const elapsed = performance.now() - started
      if (pids.length === 0 || elapsed > POLITE_MS + FORCED_MS) return pids
      for (const pid of pids) {
        if (elapsed > POLITE_MS) send(pid, 'SIGKILL')
        else if (!asked.has(pid)) send(pid, 'SIGTERM')
        asked.add(pid)
      }
      await sleep(POLL_MS)
    }
  }
}

const pendingListings = new Map<ProcessTable, Promise<ProcessInfo[]>>()

/** Trees that end at the same moment share one reading of the table, taken after all of them asked. */
function nextListing(table: ProcessTable): Promise<ProcessInfo[]> {
  const listing =
    pendingListings.get(table) ??
    nextTurn().then(() => {
      pendingListings.delete(table)
      return table.list()
    })
  pendingListings.set(table, listing)
  return listing
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal)
  } catch {
    // It has just ended, or it is another user's; the next scan tells which.
  }
}
