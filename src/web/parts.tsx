import type {ComponentChildren, VNode} from 'preact'
import type {Status} from '../lib/store/run.js'

/** Each status has its own shape, so that colour is never the only sign. */
const GLYPHS: Record<Status, string> = {
  queued: '',
  running: 'M8 1.75a6.25 6.25 0 0 1 6.25 6.25',
  completed: 'M5.2 8.2l2 2 3.6-4.2',
  failed: 'M5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4',
  crashed: 'M8 4.8v3.6M8 11v.2',
  stopped: 'M6.4 6.4h3.2v3.2H6.4z',
  skipped: 'M5.4 8h5.2',
}

export function StatusIcon({status, label = status}: {status: Status; label?: string}): VNode {
  return (
    <svg class={`icon ${status}`} viewBox="0 0 16 16" role="img" aria-label={label}>
      <circle cx="8" cy="8" r="6.25" />
      <path d={GLYPHS[status]} />
    </svg>
  )
}

export function Facts({facts}: {facts: (string | false | null | undefined)[]}): VNode {
  return <p class="facts">{facts.map((fact) => fact && <span key={fact}>{`${fact} `}</span>)}</p>
}

export function Empty({children}: {children: ComponentChildren}): VNode {
  return <p class="empty">{children}</p>
}

export function Alert({children}: {children: ComponentChildren}): VNode {
  return (
    <p class="alert" role="alert">
      {children}
    </p>
  )
}

/** The time of day, with the date when it is not today's. */
export function whenOf(time: string): string {
  const date = new Date(time)
  const day = date.toDateString() === new Date().toDateString() ? {} : ({month: 'short', day: 'numeric'} as const)
  return date.toLocaleString(undefined, {...day, hour: 'numeric', minute: '2-digit'})
}
