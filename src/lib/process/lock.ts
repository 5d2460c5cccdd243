import {createHash} from 'node:crypto'
import {mkdirSync, rmSync, utimesSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import {namesIn, statIfPresent} from '../base/files.js'
import {identify, isAlive, processTable} from './table.js'

const HEARTBEAT_MS = 2000
const HEARTBEAT_LIFE_MS = 30_000

const queues = new Map<string, Promise<unknown>>()

/**
 * Runs `work` while no other process or caller holds the lock `dir`. A contender puts a file named after itself there,
 * and holds the lock if it then sees no other living one. So a dead holder's file can be removed without a race.
 */
export function withLock<T>(dir: string, work: () => Promise<T> | T, signal?: AbortSignal): Promise<T> {
  const turn = (queues.get(dir) ?? Promise.resolve()).then(() => hold(dir, work, signal))
  queues.set(
    dir,
    turn.catch(() => {}),
  )
  return turn
}

async function hold<T>(dir: string, work: () => Promise<T> | T, signal?: AbortSignal): Promise<T> {
  const scope = createHash('sha256').update(processTable.scope()).digest('hex').slice(0, 12)
  const ownName = `${scope}-${process.pid}-${identify(process.pid)?.startTime}`
  const own = join(dir, ownName)
  const isRival = (name: string): boolean => {
    const [itsScope, pid, startTime] = name.split('-')
    const lives =
      itsScope === scope
        ? isAlive({pid: Number(pid), startTime: Number(startTime)})
        : Date.now() - (statIfPresent(join(dir, name))?.mtimeMs ?? 0) < HEARTBEAT_LIFE_MS
    if (!lives) rmSync(join(dir, name), {force: true})
    return lives
  }

  for (;;) {
    signal?.throwIfAborted()
    mkdirSync(dir, {recursive: true})
    writeFileSync(own, '')
    if (!namesIn(dir).some((name) => name !== ownName && isRival(name))) break
    rmSync(own)
    await sleep(10 + Math.random() * 60)
  }
  const heartbeat = setInterval(() => statIfPresent(own) && utimesSync(own, new Date(), new Date()), HEARTBEAT_MS)
  try {
    return await work()
  } finally {
    clearInterval(heartbeat)
    rmSync(own, {force: true})
  }
}
