import {useEffect, useState} from 'preact/hooks'

/** What is on show. It lives in the URL's fragment, so reloading and going back work. */
export interface Place {
  session?: string
  task?: string
  tab?: string
}

export function linkTo(place: Place): string {
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`
}

function currentPlace(): Place {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)))
}

export function usePlace(): Place {
  const [place, setPlace] = useState(currentPlace)
  useEffect(() => {
    const onChange = (): void => setPlace(currentPlace())
    addEventListener('hashchange', onChange)
    return () => removeEventListener('hashchange', onChange)
  }, [])
  return place
}

const STEPS: Record<string, number> = {ArrowUp: -1, ArrowLeft: -1, k: -1, ArrowDown: 1, ArrowRight: 1, j: 1}

/** For a link in a list that is one Tab stop: the arrow keys, Home and End choose among its neighbours. */
export function chooseByKey(event: KeyboardEvent): void {
  if (event.altKey || event.ctrlKey || event.metaKey) return
  const link = event.currentTarget as HTMLAnchorElement
  const links = [...(link.closest('[data-choices]')?.querySelectorAll('a') ?? [])]
  const ends: Record<string, number> = {Home: 0, End: links.length - 1}
  const chosen = links[ends[event.key] ?? links.indexOf(link) + (STEPS[event.key] ?? Number.NaN)]
  if (!chosen) return
  event.preventDefault()
  chosen.focus()
  location.replace(chosen.hash)
}
