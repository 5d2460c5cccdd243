import {formatDuration} from '../base/duration.js'
import {printable} from '../base/text.js'
import type {Run} from '../runs/record.js'
import type {Tally} from '../stats/tally.js'
import {dollars, tokensOf} from './run-facts.js'
import type {Paint} from './style.js'
import {type Cell, type Column, renderTable} from './table.js'

// The forms that stats and retro share.

export {dollars}

export const UNKNOWN = '-'

/** Without `Intl`, which takes longer to load than these commands take to count. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',')
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`
}

export function linesOf(added: number, removed: number): string {
  return `+${grouped(added)} -${grouped(removed)}`
}

export function secondsOf(seconds: number): string {
  return seconds === 0 ? '0s' : formatDuration(seconds * 1000)
}

/** Aligned lines of a label and its value. Those without a value are left out. */
export function renderFacts(facts: Record<string, string | false | null | undefined>, paint: Paint): string {
  const given = Object.entries(facts).filter((fact): fact is [string, string] => Boolean(fact[1]))
  const width = Math.max(...given.map(([label]) => label.length))
  return given.map(([label, value]) => `${paint('dim', label.padEnd(width))}  ${printable(value)}`).join('\n')
}

export function figureColumns(titles: string[], optional: string[] = []): Column[] {
  return titles.map((title, index) => ({title, alignRight: index > 0, optional: optional.includes(title)}))
}

/** Empty when there is nothing to show. */
export function renderTallies(title: string, tallies: Record<string, Tally>, paint: Paint, width?: number): string {
  const rows = Object.entries(tallies).map(([name, tally]): Cell[] => {
    const {tasks, tasksFailed, tasksWithoutCost, seconds, changes, usage} = tally
    return [
      name,
      grouped(tasks),
      {text: grouped(tasksFailed), style: tasksFailed > 0 ? 'red' : undefined},
      secondsOf(seconds),
      changes ? grouped(changes.files) : UNKNOWN,
      changes ? linesOf(changes.added, changes.removed) : UNKNOWN,
      tokensOf([{usage} as Run]) || UNKNOWN,
      usage.costUsd === null ? UNKNOWN : `${tasksWithoutCost > 0 ? '≥' : ''}${dollars(usage.costUsd)}`,
    ]
  })
  const titles = [title, 'TASKS', 'FAILED', 'TIME', 'FILES', 'LINES', 'TOKENS', 'COST']
  return rows.length > 0 ? renderTable(figureColumns(titles, ['FILES', 'LINES']), rows, paint, width || undefined) : ''
}
