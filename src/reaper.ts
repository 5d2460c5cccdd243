// The watcher runs this when a supervisor has died without ending its runs.
import {ProcessTree} from './lib/process/tree.js'
import {clearAfterCrash} from './lib/runs/crash.js'
import {RunStore} from './lib/runs/store.js'
import {waitForRuns} from './lib/runs/wait.js'

const [root, session, supervisorId] = process.argv.slice(2) as [string, string, string]
const store = new RunStore(root)
const runs = store.runsOf(session).filter(({owner}) => owner?.supervisor.id === supervisorId)
try {
  // A dying process closes its pipes a moment before it stops counting as alive.
  await clearAfterCrash(store, await waitForRuns(store, runs, {timeoutMs: 2000}))
} finally {
  // The agents must end even when their records are gone.
  await new ProcessTree({marker: supervisorId, root: null, since: 0}).end()
}
