import {readFileSync} from 'node:fs'
import {messageOf} from '../base/errors.js'
import {statIfPresent} from '../base/files.js'
import {displayPath} from '../base/paths.js'
import type {RunRecord} from './record.js'
import {newRecord, RECORD_VERSION, STATUSES} from './record.js'
import {isText, mistypedField} from './record-shape.js'
import type {RunStore} from './store.js'

/** As it is stored. One that cannot be read is given as a crashed run that says why. */
export function readRecord(store: RunStore, session: string, task: string): RunRecord | undefined {
  const path = store.pathOf({session, task}, 'record')
  // Where the files are wins over what they say, since projects get moved.
  const place = {id: `${session}/${task}`, session, task, log: store.pathOf({session, task}, 'log')}
  try {
    const record: RunRecord = JSON.parse(readFileSync(path, 'utf8')) ?? {}
    if (record.version > RECORD_VERSION) throw new Error('a newer oma wrote it, so upgrade oma')
    if (!STATUSES.includes(record.status)) throw new Error('it is no run record')
    // Keys that were added to the format later get their defaults.
    const complete = newRecord({...record, ...place})
    const mistyped = mistypedField(complete)
    if (mistyped) throw new Error(`its "${mistyped}" is damaged`)
    return complete
  } catch (error) {
    const file = statIfPresent(path)
    if (!file) return undefined
    const cause = error instanceof SyntaxError ? 'it is cut short or damaged' : messageOf(error)
    return newRecord({
      ...place,
      ...whoRan(store, session, task),
      createdAt: file.mtime.toISOString(),
      status: 'crashed',
      message: `Cannot read ${displayPath(path)}: ${cause}.`,
      owner: null,
    })
  }
}

/** Lets a damaged record still count against its agent. */
function whoRan(store: RunStore, session: string, task: string): Pick<RunRecord, 'agent' | 'vendor' | 'workspace'> {
  try {
    const {agent, vendor, workspace} = store.readClaim({session, task}) as Record<
      'agent' | 'vendor',
      {name: string}
    > & {workspace: string}
    if ([agent.name, vendor.name, workspace].every(isText)) return {agent: agent.name, vendor: vendor.name, workspace}
  } catch {
    // The task's file is missing or damaged too.
  }
  return {agent: task, vendor: 'unknown', workspace: store.root}
}
