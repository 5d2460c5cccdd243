import stringWidth from 'string-width'
import {printable, shellWord} from '../base/text.js'
import type {CleanupEntry, CleanupReport} from '../project-commands/cleanup/cleanup.js'
import {MAX_LISTED, nextLine, shortened} from './layout.js'
import type {Paint, Style} from './style.js'

const SECTIONS: {outcome: CleanupEntry['outcome']; title: string; style: Style}[] = [
  {outcome: 'cleaned', title: 'Cleaned', style: 'green'},
  {outcome: 'would-clean', title: 'Would clean', style: 'bold'},
  {outcome: 'kept', title: 'Kept', style: 'bold'},
  {outcome: 'needs-yes', title: 'Waiting for a yes', style: 'yellow'},
  {outcome: 'failed', title: 'Could not remove', style: 'red'},
]

/** `age` is the value of `--older-than`, for the command to run next. */
export function renderCleanup({entries}: CleanupReport, age: string | undefined, paint: Paint): string {
  const has = (wanted: CleanupEntry['outcome']): boolean => entries.some(({outcome}) => outcome === wanted)
  const sections = SECTIONS.filter(({outcome}) => has(outcome)).map(({outcome, title, style}) => {
    const listed = entries.filter((entry) => entry.outcome === outcome)
    const widthOf = (description: string): number => stringWidth(printable(description))
    const width = Math.max(...listed.slice(0, MAX_LISTED).map(({description}) => widthOf(description)))
    const lines = listed.map(({description, reason}) => {
      if (!reason || outcome === 'needs-yes') return printable(description)
      const padding = ' '.repeat(Math.max(0, width - widthOf(description)))
      return `${printable(description)}${padding}  ${paint('dim', printable(reason))}`
    })
    return [paint(style, `${title} (${listed.length}):`), ...shortened(lines).map((line) => `  ${line}`)].join('\n')
  })
  const again = `oma cleanup${age === undefined ? '' : ` --older-than ${shellWord(age)}`}`
  const closing = [
    entries.every(({outcome}) => outcome === 'kept') &&
      (entries.length > 0 ? 'Nothing was cleaned.' : 'Nothing to clean.'),
    has('would-clean') && `Nothing was changed.\n${nextLine(again, paint)}`,
    has('needs-yes') && nextLine(`${again} --yes`, paint),
    has('failed') && nextLine(`check the permissions, then run "${again}" again`, paint),
  ]
  return [...sections, ...closing.filter(Boolean)].join('\n\n')
}

export function cleanupQuestion(descriptions: string[]): string {
  return descriptions.length === 1
    ? `Clean up ${descriptions[0]}?`
    : [`Clean up these ${descriptions.length}?`, ...shortened(descriptions)].join('\n')
}
