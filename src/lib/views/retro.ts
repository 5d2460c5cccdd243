import {plural} from '../base/text.js'
import {agentCostOf, type Comparison, currentOf, type Delta, type Retro} from '../project-commands/retro/retro.js'
import type {Window} from '../project-commands/retro/window.js'
import {counted, dollars, grouped, linesOf, secondsOf, UNKNOWN} from './figures.js'
import {andMore, paragraphs, renderFacts} from './layout.js'
import type {Paint} from './style.js'
import {type Cell, renderTable} from './table.js'
import {figureColumns, renderTallies} from './tallies.js'

const MAX_AUTHORS = 10
const BARS = ' ▁▂▃▄▅▆▇█'
const HISTOGRAM_LINES = 2
const COMPARED: [label: string, key: Exclude<keyof Delta, 'agents'>, unit?: string][] = [
  ['Commits', 'commits'],
  ['Authors', 'contributors'],
  ['Lines added', 'insertions'],
  ['Lines removed', 'deletions'],
  ['Added in tests', 'testRatio', '%'],
  ['Active days', 'activeDays'],
  ['Work sessions', 'sessions'],
  ['AI-assisted', 'aiAssistedCommits'],
]

export function renderRetro(report: Retro | Comparison, window: Window, paint: Paint, width: number): string {
  const retro = currentOf(report)
  const span = window.words.replace(/^1 /, '')
  const hasCommits = retro.metrics.commits > 0
  return paragraphs(
    paint('bold', hasCommits ? `The last ${span}` : `No commits in the last ${span}.`),
    hasCommits && renderSummary(retro, paint),
    'delta' in report && renderComparison(report, paint),
    hasCommits && renderAuthors(retro, paint, width),
    hasCommits && renderHours(retro.hourly, paint),
    renderHotspots(retro, paint, width),
    renderTallies('AGENT', retro.agents.byAgent, paint, width),
  )
}

export function nextAfterRetro(report: Retro | Comparison, {label}: Window): string {
  if ('delta' in report) return `oma retro ${label} --interactive adds your notes and saves it`
  if (report.metrics.commits > 0) return `oma retro ${label} --compare shows what changed`
  return `a longer window, such as oma retro ${label.endsWith('y') ? '99y' : '1y'}`
}

function renderSummary({metrics, commitTypes, workSessions}: Retro, paint: Paint): string {
  const {commits, merges, aiAssistedCommits, streakDays, filesChanged} = metrics
  const {deep, medium, micro, totalMinutes} = workSessions
  const list = (...parts: (string | false)[]): string => parts.filter(Boolean).join(', ')
  const lines = `${linesOf(metrics.insertions, metrics.deletions)} lines in ${counted(filesChanged, 'file')}`
  const facts = {
    Commits: list(
      `${grouped(commits)} by ${plural(metrics.contributors, 'author')}`,
      merges > 0 && counted(merges, 'merge'),
      aiAssistedCommits > 0 && `${grouped(aiAssistedCommits)} AI-assisted`,
    ),
    Types: list(...Object.entries(commitTypes).map(([type, count]) => `${type} ${grouped(count)}`)),
    Changes: lines,
    Tests: metrics.insertions > 0 && `${metrics.testRatio}% of the added lines`,
    Focus: metrics.focusScore > 0 && `${metrics.focusScore}% in ${metrics.focusArea}`,
    Days: list(`${metrics.activeDays} active`, streakDays > 1 && `a streak of ${streakDays}`),
    Sessions: `${deep} deep, ${medium} medium, ${micro} micro; ${secondsOf(totalMinutes * 60)} in all`,
  }
  return renderFacts(facts, paint)
}

function renderComparison({current, previous, delta}: Comparison, paint: Paint): string {
  type Figure = number | null
  const row = (label: string, now: Figure, before: Figure, change: Figure, show = grouped): Cell[] => [
    label,
    ...[now, before].map((figure) => (figure === null ? UNKNOWN : show(figure))),
    change ? {text: `${change > 0 ? '+' : '-'}${show(Math.abs(change))}`, style: 'cyan'} : change === 0 ? '0' : UNKNOWN,
  ]
  const rows = COMPARED.map(([label, key, unit = '']) =>
    row(label, current.metrics[key], previous.metrics[key], delta[key], (figure) => grouped(figure) + unit),
  )
  const [now, before] = [current.agents, previous.agents]
  if (now.tasks + before.tasks > 0) {
    rows.push(
      row('Agent tasks', now.tasks, before.tasks, delta.agents.tasks),
      row('Failed tasks', now.tasksFailed, before.tasksFailed, delta.agents.tasksFailed),
      row('Agent cost', agentCostOf(current), agentCostOf(previous), delta.agents.costUsd, dollars),
    )
  }
  return renderTable(figureColumns(['COMPARED', 'NOW', 'BEFORE', 'CHANGE']), rows, paint)
}

function renderAuthors({authors}: Retro, paint: Paint, width: number): string {
  const all = Object.entries(authors).sort(([, a], [, b]) => b.commits - a.commits)
  const rows = all
    .slice(0, MAX_AUTHORS)
    .map(([name, {commits, insertions, deletions, testRatio, topArea}]) => [
      name,
      grouped(commits),
      linesOf(insertions, deletions),
      `${testRatio}%`,
      topArea,
    ])
  const columns = [...figureColumns(['AUTHOR', 'COMMITS', 'LINES', 'TESTS'], ['TESTS']), 'MOSTLY IN']
  const more = all.length > rows.length ? `\n${andMore(all.length - rows.length)}` : ''
  return renderTable(columns, rows, paint, width) + more
}

function renderHours(hourly: number[], paint: Paint): string {
  const most = Math.max(...hourly)
  const steps = BARS.length - 1
  const lines = Array.from({length: HISTOGRAM_LINES}, (_, line) => {
    const below = (HISTOGRAM_LINES - 1 - line) * steps
    const heights = hourly.map((count) => Math.ceil((count / most) * HISTOGRAM_LINES * steps) - below)
    const bars = heights.map((height) => BARS.charAt(Math.max(0, Math.min(steps, height))).repeat(2))
    return paint('cyan', bars.join('').trimEnd())
  })
  const axis = [0, 3, 6, 9, 12, 15, 18, 21].map((hour) => String(hour).padEnd(6)).join('')
  const title = `COMMITS BY HOUR (most: ${grouped(most)} at ${hourly.indexOf(most)}:00)`
  return [paint('dim', title), ...lines, paint('dim', axis.trimEnd())].join('\n')
}

function renderHotspots({hotspots}: Retro, paint: Paint, width: number): string {
  const rows = hotspots.map(({file, count}) => [grouped(count), file])
  const columns = [{title: 'COMMITS', alignRight: true}, 'HOTSPOT']
  return rows.length > 0 ? renderTable(columns, rows, paint, width) : ''
}
