import {mkdirSync, readFileSync, rmSync, utimesSync} from 'node:fs'
import {join} from 'node:path'
import {namesIn, replaceFile, statIfPresent} from '../base/files.js'
import {isAlive, processTable} from '../process/table.js'
import type {SupervisorId} from './record.js'

// Each supervisor keeps a folder in its session. Others put stop requests there, and its time is a heartbeat. Unlike
// a signal, both work from a container or a sandbox, where the supervisor's pid means nothing.

const POLL_MS = 100
const HEARTBEAT_EVERY_POLLS = 20
const HEARTBEAT_LIFE_MS = 30_000
const REQUEST_SUFFIX = '.stop'

let ownScope: string | undefined

export function controlDir(sessionDir: string, supervisorId: string): string {
  return join(sessionDir, `.supervisor-${supervisorId}`)
}

/** Whether this process can see the supervisor's processes by their pids. */
export function sharesPids(supervisor: SupervisorId): boolean {
  ownScope ??= processTable.scope()
  return supervisor.scope === ownScope
}

export function isSupervisorAlive(sessionDir: string, supervisor: SupervisorId): boolean {
  if (sharesPids(supervisor)) return isAlive(supervisor)
  const heartbeat = statIfPresent(controlDir(sessionDir, supervisor.id))?.mtimeMs ?? 0
  return Date.now() - heartbeat < HEARTBEAT_LIFE_MS
}

/** One request for all the tasks, so that none starts in the slot that another has just left. */
export function requestStop(sessionDir: string, supervisorId: string, tasks: string[]): void {
  const dir = controlDir(sessionDir, supervisorId)
  if (statIfPresent(dir)) replaceFile(join(dir, `${process.pid}-${Date.now()}${REQUEST_SUFFIX}`), tasks.join('\n'))
}

/** The supervisor's side. Returns the function that closes it. */
export function listenForStops(dir: string, onStop: (tasks: string[]) => void): () => void {
  const beat = (): void => {
    mkdirSync(dir, {recursive: true, mode: 0o700})
    utimesSync(dir, new Date(), new Date())
  }
  beat()
  let polls = 0
  const timer = setInterval(() => {
    try {
      for (const name of namesIn(dir).filter((entry) => entry.endsWith(REQUEST_SUFFIX))) {
        onStop(readFileSync(join(dir, name), 'utf8').split('\n'))
        rmSync(join(dir, name))
      }
      if (++polls % HEARTBEAT_EVERY_POLLS === 0) beat()
    } catch {
      // The runs report a failing disk themselves; the next poll tries again.
    }
  }, POLL_MS)
  return () => {
    clearInterval(timer)
    rmSync(dir, {recursive: true, force: true})
  }
}
