import {useEffect, useState} from 'preact/hooks'
import type {SessionState, Update} from '../lib/dashboard/state.js'
import {EVENTS_URL, request} from './api.js'

export type Connection = 'connecting' | 'live' | 'lost' | 'refused'

export function useFeed(): {state: Update | undefined; connection: Connection} {
  const [state, setState] = useState<Update>()
  const [connection, setConnection] = useState<Connection>('connecting')
  useEffect(() => {
    const source = new EventSource(EVENTS_URL)
    source.onmessage = (message) => {
      const {data}: {data: Update} = JSON.parse(message.data)
      setConnection('live')
      setState((before) => {
        const known = new Map([...(before?.sessions ?? []), ...data.sessions].map((session) => [session.id, session]))
        return {...data, sessions: data.order.map((id) => known.get(id) as SessionState)}
      })
    }
    // The browser tries again by itself, unless the server said no.
    source.onerror = () => setConnection(source.readyState === EventSource.CLOSED ? 'refused' : 'lost')
    return () => source.close()
  }, [])
  return {state, connection}
}

export interface Loaded<T> {
  value?: T
  error?: string
}

/** Asks again when the query or `revision` changes, and keeps the last answer meanwhile. No query asks nothing. */
export function useRequest<T>(route: string, query: Record<string, string> | undefined, revision = ''): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({})
  useEffect(() => {
    if (!query) return setLoaded({})
    let isWanted = true
    request<T>(route, query).then(
      (value) => isWanted && setLoaded({value}),
      (error: Error) => isWanted && setLoaded({error: error.message}),
    )
    return () => {
      isWanted = false
    }
  }, [route, JSON.stringify(query), revision])
  return loaded
}

/** Renders again each second, so that times move on. */
export function useClock(isTicking: boolean): void {
  const [, setNow] = useState(0)
  useEffect(() => {
    const timer = isTicking ? setInterval(() => setNow(Date.now()), 1000) : undefined
    return () => clearInterval(timer)
  }, [isTicking])
}
