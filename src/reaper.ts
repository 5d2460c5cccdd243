// The watcher runs this when a supervisor has died without ending its runs.
import {reapSupervisor} from './lib/runs/crash.js'
import {RunStore} from './lib/runs/store.js'

const [root, session, supervisorId] = process.argv.slice(2) as [string, string, string]
void reapSupervisor(new RunStore(root), session, supervisorId)
