import {appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs'
import {join, resolve} from 'node:path'
import {messageOf, OmaError, systemCode} from '../base/errors.js'
import {createsAnew, namesIn, replaceFile, statIfPresent} from '../base/files.js'
import {displayPath} from '../base/paths.js'
import {isSupervisorAlive} from './inbox.js'
import {NameSequence, timestamp} from './names.js'
import {readRecord} from './read-record.js'
import {isFinished, type RunRecord} from './record.js'

/** No suffix ends another, so two tasks never share a file. */
const SUFFIX = {
  record: '.run.json',
  task: '.task.json',
  events: '.events.jsonl',
  log: '.log',
  diff: '.diff',
  earlier: '.earlier.md',
}
/** Touched whenever tasks are added; sessions are ordered by it. */
const STAMP = '.stamp'
const OWNER_ONLY = {folder: 0o700, file: 0o600}

const CRASH_MESSAGE = 'The oma process that supervised this run died before the run ended.'

/** The runs of one project: plain files, replaced atomically, with one writer for each run. */
export class RunStore {
  readonly root: string
  readonly dir: string

  constructor(root: string) {
    this.root = resolve(root)
    this.dir = join(this.root, '.agents', 'results')
  }

  sessionDir(session: string): string {
    return join(this.dir, session)
  }

  pathOf({session, task}: {session: string; task: string}, file: keyof typeof SUFFIX): string {
    return join(this.dir, session, task + SUFFIX[file])
  }

  /** Newest first. */
  sessions(): string[] {
    return newestFirst(namesIn(this.dir), (session) => `${this.dir}/${session}/${STAMP}`)
  }

  hasRuns(session: string): boolean {
    return namesIn(this.sessionDir(session)).some((name) => name.endsWith(SUFFIX.record))
  }

  tasksOf(session: string): string[] {
    return namesIn(this.sessionDir(session))
      .filter((name) => name.endsWith(SUFFIX.record))
      .map((name) => name.slice(0, -SUFFIX.record.length))
  }

  /** Oldest first. With `newest`, a larger session is cut to that many without reading the rest. */
  runsOf(session: string, newest = Number.POSITIVE_INFINITY): RunRecord[] {
    const dir = this.sessionDir(session)
    const position = (run: RunRecord): number => run.owner?.position ?? 0
    const tasks = this.tasksOf(session)
    // A task's file is written once, when its run is created.
    const dated = tasks.length > newest ? newestFirst(tasks, (task) => `${dir}/${task}${SUFFIX.task}`) : []
    return (dated.length >= newest ? dated.slice(0, newest) : tasks)
      .flatMap((task) => this.read(session, task) ?? [])
      .sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt) || position(a) - position(b))
  }

  read(session: string, task: string): RunRecord | undefined {
    const record = readRecord(this, session, task)
    return record && this.withLiveness(record)
  }

  /** The run as it really stands: unfinished with no supervisor alive is `crashed`. */
  withLiveness(record: RunRecord): RunRecord {
    const {session, task, owner} = record
    if (!owner || isFinished(record) || isSupervisorAlive(this.sessionDir(session), owner.supervisor)) return record
    // The supervisor may have finished the run and left since the record was read.
    const last = readRecord(this, session, task) ?? record
    return isFinished(last) ? last : {...last, status: 'crashed', activity: null, message: CRASH_MESSAGE}
  }

  /** Makes the session's folder; with `prefix`, under a new name that no concurrent process can get too. */
  openSession(wanted: {id: string} | {prefix: string}): string {
    return this.writing(() => {
      this.prepareFolder(this.dir)
      const create = (name: string): boolean => createsAnew(() => mkdirSync(this.sessionDir(name), OWNER_ONLY.folder))
      const session = 'id' in wanted ? wanted.id : new NameSequence().next(`${wanted.prefix}-${timestamp()}`, create)
      this.prepareSession(session)
      return session
    })
  }

  /** Takes a task id by storing what the task asks for. False when the id is taken. */
  claim(session: string, task: string, request: unknown): boolean {
    const path = this.pathOf({session, task}, 'task')
    const write = (): void => writeFileSync(path, JSON.stringify(request), {flag: 'wx', mode: OWNER_ONLY.file})
    return this.writing(() => createsAnew(write))
  }

  readClaim(run: {session: string; task: string}): unknown {
    return JSON.parse(readFileSync(this.pathOf(run, 'task'), 'utf8'))
  }

  /** Takes back a run that never started. */
  discard(session: string, task: string): void {
    for (const file of ['record', 'task'] as const) rmSync(this.pathOf({session, task}, file), {force: true})
  }

  save(record: RunRecord): void {
    this.ensureSession(record.session)
    this.writing(() => replaceFile(this.pathOf(record, 'record'), `${JSON.stringify(record)}\n`))
  }

  /** An agent's `git clean` can take the folder away in the middle of a run. */
  ensureSession(session: string): void {
    if (!existsSync(join(this.sessionDir(session), STAMP))) this.writing(() => this.prepareSession(session))
  }

  listPid(session: string, pid: number, agent: string): void {
    const path = join(this.sessionDir(session), 'pids.txt')
    this.writing(() => appendFileSync(path, `${pid}:${agent}\n`, {mode: OWNER_ONLY.file}))
  }

  /** Gives a failed write a message that users can act on. */
  writing<T>(write: () => T): T {
    try {
      return write()
    } catch (error) {
      const isFull = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(systemCode(error) ?? '')
      throw new OmaError(
        'storage',
        `Cannot write in ${displayPath(this.dir)}: ${messageOf(error)}.`,
        isFull ? 'Free some disk space, then try again.' : 'Make sure that it is a folder that you may write in.',
      )
    }
  }

  private prepareSession(session: string): void {
    this.prepareFolder(this.sessionDir(session))
    writeFileSync(join(this.sessionDir(session), STAMP), '\n', {mode: OWNER_ONLY.file})
  }

  private prepareFolder(folder: string): void {
    // `.agents` holds shared files too, so it gets the usual permissions.
    mkdirSync(join(this.root, '.agents'), {recursive: true})
    mkdirSync(folder, {recursive: true, mode: OWNER_ONLY.folder})
    if (!statIfPresent(join(this.dir, '.gitignore'))?.size) writeFileSync(join(this.dir, '.gitignore'), '*\n')
  }
}

/** Leaves out names without a file. `fileOf` should not use `join`, which takes half as long as the look itself. */
function newestFirst(names: string[], fileOf: (name: string) => string): string[] {
  return names
    .map((name) => ({name, time: statIfPresent(fileOf(name))?.mtimeMs ?? 0}))
    .filter(({time}) => time > 0)
    .sort((a, b) => b.time - a.time)
    .map(({name}) => name)
}
