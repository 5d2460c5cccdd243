import type {Routing} from '../agents/routing/route.js'
import type {Paint} from './style.js'
import {renderTable} from './table.js'

export function renderRanking({ranking}: Routing, paint: Paint, width: number): string {
  if (ranking.length === 0) return ''
  const rows = ranking.map(({agent, score, proactive, matched}) => [
    agent,
    String(score),
    proactive ? 'yes' : '',
    matched.join(', '),
  ])
  const columns = ['AGENT', {title: 'SCORE', alignRight: true}, 'PROACTIVE', 'MATCHES']
  return renderTable(columns, rows, paint, width)
}
