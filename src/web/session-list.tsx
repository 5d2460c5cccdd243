import type {VNode} from 'preact'
import {useState} from 'preact/hooks'
import {plural} from '../lib/base/text.js'
import type {SessionState} from '../lib/dashboard/state.js'
import {useRequest} from './hooks.js'
import {StatusIcon, whenOf} from './parts.js'
import {chooseByKey, linkTo} from './place.js'

interface Props {
  sessions: SessionState[]
  total: number
  selected: string | undefined
}

export function SessionList({sessions, total, selected}: Props): VNode {
  const [match, setMatch] = useState('')
  const found = useRequest<{sessions: string[]}>('sessions', match ? {match} : undefined, String(total)).value
  const ids = found?.sessions ?? sessions.map(({id}) => id)
  const tabStop = ids.find((id) => id === selected) ?? ids[0]
  return (
    <nav class="sessions" aria-label="Sessions">
      {total > 1 && (
        <input
          type="search"
          aria-label="Find a session"
          placeholder={`Find in ${total.toLocaleString()} sessions`}
          onInput={(event) => setMatch(event.currentTarget.value.trim())}
        />
      )}
      <ul data-choices>
        {ids.map((id) => {
          const session = sessions.find((candidate) => candidate.id === id)
          return (
            <li key={id}>
              <a
                href={linkTo({session: id})}
                title={id}
                aria-current={id === selected}
                tabIndex={id === tabStop ? 0 : -1}
                onKeyDown={chooseByKey}
              >
                {session && <StatusIcon status={session.status} />}
                <span class="name">{id}</span>
                <small>{session ? `${plural(session.runCount, 'run')} · ${whenOf(session.createdAt)}` : 'Older'}</small>
              </a>
            </li>
          )
        })}
      </ul>
      {found?.sessions.length === 0 && <p class="empty">No session has that in its name.</p>}
    </nav>
  )
}
