import {displayPath} from '../base/paths.js'
import {printable} from '../base/text.js'
import type {MemoryReport} from '../project-commands/memory/init.js'
import type {Paint} from './style.js'

const OUTCOME_STYLES = [
  ['created', 'green'],
  ['updated', 'cyan'],
  ['skipped', 'dim'],
] as const

export function renderMemory(report: MemoryReport, paint: Paint): string {
  return [
    printable(`Memory for ${report.sessionId} is in ${displayPath(report.memoriesDir)}`),
    ...OUTCOME_STYLES.flatMap(([outcome, style]) =>
      report[outcome].map((name) => `  ${paint(style, outcome)}  ${name}`),
    ),
    ...(report.skipped.length > 0 ? ['', 'To reset the files that were there: oma memory:init --force'] : []),
  ].join('\n')
}
