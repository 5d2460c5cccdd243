const TOKEN_KEY = 'oma-token'

/** The token leaves the address bar, so that it is in no screenshot or bookmark. The tab keeps it for a reload. */
function takeToken(): string {
  const given = new URLSearchParams(location.search).get('token')
  if (given) {
    sessionStorage.setItem(TOKEN_KEY, given)
    history.replaceState(null, '', `/${location.hash}`)
  }
  return sessionStorage.getItem(TOKEN_KEY) ?? ''
}

const token = takeToken()

/** An event source can send no header. */
export const EVENTS_URL = `/api/events?${new URLSearchParams({token})}`

/** Rejects with the server's message and next step. */
export async function request<T>(route: string, query: Record<string, string>, method = 'GET'): Promise<T> {
  const headers = {Authorization: `Bearer ${token}`}
  const response = await fetch(`/api/${route}?${new URLSearchParams(query)}`, {method, headers}).catch(() => {
    throw new Error('The dashboard does not answer. Start it again with: oma dashboard:web')
  })
  const body = await response.json()
  if (!response.ok) throw new Error(`${body.error} ${body.hint}`)
  return body
}
