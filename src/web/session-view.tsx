import type {VNode} from 'preact'
import {useRef} from 'preact/hooks'
import {shellWord} from '../lib/base/text.js'
import {type ListedRun, type SessionState, summaryOf} from '../lib/dashboard/state.js'
import {isFinished} from '../lib/store/run.js'
import {useClock} from './hooks.js'
import {Alert, Facts} from './parts.js'
import type {Place} from './place.js'
import {RunPanel} from './run-panel.js'
import {StopButton} from './stop-button.js'
import {Timeline} from './timeline.js'

export function SessionView({session, place, isLive}: {session: SessionState; place: Place; isLive: boolean}): VNode {
  const {id, runs, status} = session
  useClock(isLive && !isFinished(session))
  // Chosen once, so that the panel does not jump to another run while someone reads it.
  const firstChoice = useRef(runs.find((run) => run.status === status)?.task)
  const selected = runs.find(({task}) => task === (place.task ?? firstChoice.current)) ?? (runs[0] as ListedRun)
  return (
    <>
      <header class="heading">
        <div>
          <h1>{id}</h1>
          <Facts facts={summaryOf(session)} />
        </div>
        {!isFinished(session) && <StopButton noun="session" name={id} query={{session: id}} />}
      </header>
      {place.task && place.task !== selected.task && (
        <Alert>
          "{place.task}" is not among the runs shown. See: oma run:list {shellWord(id)}
        </Alert>
      )}
      <Timeline runs={runs} selected={selected} tab={place.tab} />
      <RunPanel key={`${selected.id} ${selected.createdAt}`} run={selected} tab={place.tab} />
    </>
  )
}
