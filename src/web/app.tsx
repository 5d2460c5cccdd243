import type {VNode} from 'preact'
import {useEffect} from 'preact/hooks'
import {countOf} from '../lib/dashboard/state.js'
import {type Connection, useFeed, useRequest} from './hooks.js'
import {Alert} from './parts.js'
import {usePlace} from './place.js'
import {SessionList} from './session-list.js'
import {SessionView} from './session-view.js'

const CONNECTIONS: Record<Connection, {label: string; alert?: string}> = {
  connecting: {label: 'Connecting'},
  live: {label: 'Live'},
  lost: {label: 'Offline', alert: 'The dashboard does not answer, so this may be out of date. Trying again…'},
  refused: {label: 'Locked', alert: 'The token is missing or wrong. Open the URL that oma dashboard:web printed.'},
}

export function App(): VNode {
  const {state, connection} = useFeed()
  const place = usePlace()
  const sessions = state?.sessions ?? []
  const session = sessions.find(({id}) => !place.session || id === place.session)
  // Asking for an older session makes the server push it.
  const older = useRequest('state', state && place.session && !session ? {session: place.session} : undefined)
  const alert = CONNECTIONS[connection].alert ?? state?.problem ?? older.error
  const running = countOf(sessions, 'running')
  useEffect(() => {
    document.title = [running > 0 && `${running} running`, state?.project, 'oma'].filter(Boolean).join(' · ')
  }, [running, state?.project])

  return (
    <div class="app">
      <header class="brand">
        <img src="/icon.svg" alt="" width="22" height="22" />
        <strong>oma</strong>
        <span class="project">{state?.project}</span>
        <span class={`connection ${connection}`} role="status">
          {CONNECTIONS[connection].label}
        </span>
      </header>
      <SessionList sessions={sessions} total={state?.sessionCount ?? 0} selected={session?.id} />
      <main>
        {alert && <Alert>{alert}</Alert>}
        {session && <SessionView key={session.id} session={session} place={place} isLive={connection === 'live'} />}
        {state && sessions.length === 0 && !alert && (
          <div class="welcome">
            <h1>No runs yet</h1>
            <p>Start one in this project, and it shows here at once.</p>
            <code>oma agent:spawn backend "Add a health check"</code>
          </div>
        )}
      </main>
    </div>
  )
}
