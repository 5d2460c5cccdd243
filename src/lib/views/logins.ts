import type {Login} from '../project-commands/doctor/logins.js'
import {nextLine} from './layout.js'
import type {Paint, Style} from './style.js'
import {type Cell, renderTable} from './table.js'

export const LOGIN_STYLE: Record<Login['status'], Style> = {
  authenticated: 'green',
  unauthenticated: 'red',
  unknown: 'yellow',
  'not-installed': 'dim',
}

export function renderLogins(logins: Login[], paint: Paint): string {
  const rows = logins.map(({name, status, method}): Cell[] => [
    name,
    {text: status, style: LOGIN_STYLE[status]},
    method ?? '',
  ])
  const table = renderTable(['VENDOR', 'STATUS', 'METHOD'], rows, paint)
  const hasUnknown = logins.some(({status}) => status === 'unknown')
  const legend = hasUnknown
    ? [paint('dim', '"unknown": no login is in sight, but one may be in a keychain. A run will tell.')]
    : []
  return [table, '', ...legend, nextLine(nextStep(logins), paint)].join('\n')
}

function nextStep(logins: Login[]): string {
  const first = (wanted: Login['status']): string | undefined => logins.find(({status}) => status === wanted)?.name
  const usable = first('authenticated') ?? first('unknown')
  if (usable) return `oma agent:spawn qa "Review this project" -m ${usable}`
  const loggedOut = first('unauthenticated')
  return loggedOut ? `start ${loggedOut} and log in, or set its API key` : 'install a vendor; "oma vendors" shows how'
}
