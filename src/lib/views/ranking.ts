import type {Routing} from '../agents/routing/route.js'
import type {Paint} from './style.js'
import {renderTable} from './table.js'

export function renderRanking({ranking}: Routing, paint: Paint): string {
  if (ranking.length === 0) return ''
  const rows = ranking.map(({agent, score, proactive, matched}) => [
    agent,
    String(score),
    proactive ? 'yes' : '',
    matched.join(', '),
  ])
  const columns = [{title: 'AGENT'}, {title: 'SCORE', alignRight: true}, {title: 'PROACTIVE'}, {title: 'MATCHES'}]
  return renderTable(columns, rows, paint, process.stdout.columns || undefined)
}
