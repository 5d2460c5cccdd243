import type {FSWatcher} from 'node:fs'
import {basename} from 'node:path'
import {namesIn, statIfPresent} from '../base/files.js'
import {controlDir, isSupervisorAlive} from '../runs/control.js'
import {isFinished, type RunOwner, type RunRecord, toRun} from '../runs/record.js'
import type {RunStore} from '../runs/store.js'
import {watchFolder} from './folder-watch.js'
import {soundRecord} from './sound-record.js'
import {abridge, type ListedRun, MAX_LISTED_RUNS, type SessionState, sessionStateOf} from './state.js'

interface Entry {
  run: ListedRun
  createdMs: number
  position: number
  /** While the run is unfinished. */
  supervisor: RunOwner['supervisor'] | undefined
}

const SUPERVISOR_PREFIX = basename(controlDir('.', ''))

/** Whether runs may be at work in a session, told without reading its records. */
export function hasSupervisor(store: RunStore, session: string): boolean {
  return namesIn(store.sessionDir(session)).some((name) => name.startsWith(SUPERVISOR_PREFIX))
}

/** One session in memory. After the first reading, only the records that the system reports as changed are read. */
export class SessionWatch {
  /** A new object after each change, and undefined while there is no run. */
  state: SessionState | undefined
  private readonly store: RunStore
  private readonly id: string
  private readonly watcher: FSWatcher | undefined
  private readonly entries = new Map<string, Entry>()
  private readonly changed = new Set<string>()
  private isStale = true
  private hasNews = true
  private runCount = 0
  private seenTime: number | undefined

  constructor(store: RunStore, id: string, onNews: () => void) {
    this.store = store
    this.id = id
    const suffixes = (['record', 'events'] as const).map((file) =>
      basename(store.pathOf({session: id, task: ''}, file)),
    )
    this.watcher = watchFolder(store.sessionDir(id), (name) => {
      const suffix = suffixes.find((candidate) => name?.endsWith(candidate))
      if (name === null) this.isStale = true
      else if (suffix) this.changed.add(name.slice(0, -suffix.length))
      this.hasNews = true
      onNews()
    })
  }

  /** Finds what no watch reports: a supervisor that died, and writes from another machine. True if there is any. */
  inspect(): boolean {
    const isAlive = new Map<string, boolean>()
    for (const [task, {supervisor}] of this.entries) {
      if (!supervisor) continue
      if (!isAlive.has(supervisor.id)) isAlive.set(supervisor.id, isSupervisorAlive(this.dir, supervisor))
      if (!isAlive.get(supervisor.id)) this.changed.add(task)
    }
    if (!this.hasNews && this.folderTime() !== this.seenTime) this.isStale = true
    this.hasNews ||= this.isStale || this.changed.size > 0
    return this.hasNews
  }

  catchUp(): void {
    if (!this.hasNews) return
    this.hasNews = false
    this.seenTime = this.folderTime()
    if (!this.isStale && this.changed.size === 0) return
    if (this.isStale) this.readAll()
    else this.readChanged()
    this.isStale = false
    this.changed.clear()
    const inOrder = [...this.entries.values()].sort((a, b) => a.createdMs - b.createdMs || a.position - b.position)
    const runs = inOrder.map(({run}) => run)
    this.state = sessionStateOf(this.id, runs, this.runCount)
  }

  close(): void {
    this.watcher?.close()
  }

  private get dir(): string {
    return this.store.sessionDir(this.id)
  }

  private folderTime(): number | undefined {
    return statIfPresent(this.dir)?.mtimeMs
  }

  private readAll(): void {
    const {store, id} = this
    const tasks = store.tasksOf(id)
    this.entries.clear()
    this.runCount = tasks.length
    // In a large plan at work, the runs that matter are not the newest.
    if (tasks.length <= MAX_LISTED_RUNS || hasSupervisor(store, id)) for (const task of tasks) this.read(task)
    else for (const record of store.runsOf(id, MAX_LISTED_RUNS)) this.keep(record)
  }

  private readChanged(): void {
    const isWhole = this.entries.size === this.runCount
    for (const task of this.changed) this.read(task)
    this.runCount = isWhole ? this.entries.size : this.store.tasksOf(this.id).length
  }

  private read(task: string): void {
    const record = this.store.read(this.id, task)
    if (record) this.keep(record)
    else this.entries.delete(task)
  }

  private keep(stored: RunRecord): void {
    const record = soundRecord(this.store, stored)
    this.entries.set(record.task, {
      run: abridge(toRun(record), statIfPresent(this.store.pathOf(record, 'events'))?.size ?? 0),
      createdMs: Date.parse(record.createdAt),
      position: record.owner?.position ?? 0,
      supervisor: isFinished(record) ? undefined : record.owner?.supervisor,
    })
  }
}
