import {rmSync} from 'node:fs'
import {join} from 'node:path'
import {glob} from 'tinyglobby'
import {messageOf} from '../base/errors.js'
import {withTempFolder} from '../base/temp-folder.js'
import {recoverRuns} from '../recovery/recover.js'
import {isSupervisorAlive} from '../store/inbox.js'
import type {OwnedRecord} from '../store/record.js'
import {RunStore} from '../store/store.js'
import {StoredRun} from '../store/stored-run.js'
import {releaseWorktree} from '../worktrees/release.js'
import {Work} from '../worktrees/work.js'
import {clearWorktree} from './leftovers.js'

type Log = (line: string) => void

const recoveries = new Map<string, Promise<void>>()

/**
 * Clears up after a worker that was killed, once for each repository. It must end before any job starts, since that may
 * be a killed one again, which begins by emptying its worktree.
 */
export function recover(repository: string, log: Log): Promise<void> {
  const recovery =
    recoveries.get(repository) ??
    clearDeadJobs(repository, log).catch((error) => log(`Cannot clear up in ${repository}: ${messageOf(error)}`))
  recoveries.set(repository, recovery)
  return recovery
}

async function clearDeadJobs(repository: string, log: Log): Promise<void> {
  const folders = await glob('**/.agents/results', {
    cwd: repository,
    dot: true,
    onlyDirectories: true,
    expandDirectories: false,
    ignore: ['.git/**'],
  })
  for (const store of folders.map((folder) => new RunStore(join(repository, folder, '../..'))))
    for (const run of store.sessions().flatMap((session) => store.runsOf(session))) {
      // A worker with the same name and another secret shares this repository.
      if (!run.owner || isSupervisorAlive(store.sessionDir(run.session), run.owner.supervisor)) continue
      const [closed] = await recoverRuns(store, [run])
      await keepWork(store, closed as OwnedRecord, log)
      rmSync(store.sessionDir(run.session), {recursive: true, force: true})
    }
}

async function keepWork(store: RunStore, run: OwnedRecord, log: Log): Promise<void> {
  const recorded = run.owner.work
  if (!recorded) return
  const state = await withTempFolder(async (scratch) => {
    const work = await Work.of(recorded, {scratch})
    await work.recover()
    await work.returnToBase()
    await releaseWorktree(work, new StoredRun(store, run), store.root)
    return work.state
  })
  const left = await clearWorktree(state, state.branch ? (state.result as string) : state.base)
  const place = !left ? state.path : left.stranded.length + left.ignored.length > 0 && left.folder
  if (state.branch) log(`The work of a job that was cut short stays as commit ${state.result} in ${state.top}.`)
  if (place) log(`Files of a job that was cut short stay in ${place}.`)
}
