// The watcher runs this when oma has died without ending what it started.
import {ProcessTree} from './lib/process/tree.js'
import {closeRunsOf} from './lib/recovery/crash.js'
import {RunStore} from './lib/store/store.js'

const [marker, root, session] = process.argv.slice(2) as [string, string?, string?]
const closing = root && session ? closeRunsOf(new RunStore(root), session, marker) : Promise.resolve()
// The processes must end even when there is no record of them.
void closing.finally(() => new ProcessTree({marker, root: null, since: 0}).end())
