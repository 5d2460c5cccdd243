import {printable} from '../base/text.js'
import type {Paint, Style} from './style.js'

export function renderPatch(patch: string, paint: Paint): string {
  return printable(patch.trimEnd())
    .split('\n')
    .map((line) => paint(styleOf(line), line))
    .join('\n')
}

function styleOf(line: string): Style | undefined {
  if (/^(diff --git|\+\+\+|---) /.test(line)) return 'bold'
  return ({'+': 'green', '-': 'red', '@': 'cyan'} as Record<string, Style>)[line[0] ?? '']
}
