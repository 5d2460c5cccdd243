import type {Span} from '../changed-file.js'

export const MAKEFILE = /(?:^|\/)(?:(?:GNU)?[Mm]akefile|\.?[Jj]ustfile|[^/]+\.mk)$/

const RULE = /^([^\s#:=][^#:=\n]*)::?(?!=).*(?:\n+(?:[ \t].*|#.*))*/gm
const VARIABLE = /^(?:(?:export|override) +)?([\w.]+) *[:?+!]*=(?:.*\\\n)*.*/gm
/** These change what a failing command means for every rule. */
const SPECIAL = /^(?:\.IGNORE|\.DEFAULT_GOAL|\.ONESHELL|\.SHELLFLAGS|SHELL|MAKEFLAGS)$/

export interface Section extends Span {
  key: string
}

/** The rules for these targets, the rules without a file that they need, and the variables that all those use. */
export function rulesFor(text: string, words: Set<string>, wantsDefault: boolean): Section[] {
  const sectionsOf = (pattern: RegExp): Section[] =>
    [...text.matchAll(pattern)].map((match) => ({
      key: (match[1] as string).trim(),
      start: match.index,
      end: match.index + match[0].length,
    }))
  const rules = sectionsOf(RULE).filter(({key}) => SPECIAL.test(key) || !/[./%$]/.test(key))
  const first = rules.find(({key}) => !SPECIAL.test(key))
  const all = [...rules, ...sectionsOf(VARIABLE)]
  const isAskedFor = (rule: Section): boolean =>
    SPECIAL.test(rule.key) ||
    (wantsDefault && rule === first) ||
    (rules.includes(rule) && rule.key.split(/\s+/).some((name) => words.has(name)))
  const chosen = new Set(all.filter(isAskedFor))
  // The loop also meets the sections that it adds.
  for (const {start, end} of chosen) {
    const names = new Set(text.slice(start, end).match(/[\w-]+/g))
    for (const section of all) if (section.key.split(/\s+/).some((name) => names.has(name))) chosen.add(section)
  }
  return [...chosen].sort((a, b) => a.start - b.start)
}
