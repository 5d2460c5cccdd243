// The watcher runs this when oma has died without ending what it started.
import {rmSync} from 'node:fs'
import {waitForRuns} from './lib/api/wait.js'
import {ProcessTree} from './lib/process/tree.js'
import {inboxDir} from './lib/store/inbox.js'
import {RunStore} from './lib/store/store.js'

/** A dying process closes its pipes a moment before it stops counting as alive. */
const DYING_MS = 2000

const [marker, root, session] = process.argv.slice(2) as [string, string?, string?]

async function closeRuns(store: RunStore, session: string): Promise<void> {
  // Waiting for runs recovers those that turn out to have crashed.
  const runs = store.runsOf(session).filter(({owner}) => owner?.supervisor.id === marker)
  await waitForRuns(store, runs, {timeoutMs: DYING_MS})
  rmSync(inboxDir(store.sessionDir(session), marker), {recursive: true, force: true})
}

const closing = root && session ? closeRuns(new RunStore(root), session) : Promise.resolve()
// The processes must end even when there is no record of them.
void closing.finally(() => new ProcessTree({marker, root: null, since: 0}).end())
