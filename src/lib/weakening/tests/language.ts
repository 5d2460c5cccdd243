import type {Span} from '../changed-file.js'

/** A file's text in three forms of the same length, so that an offset holds in all of them. */
export interface Source {
  text: string
  /** With spaces for comments. */
  plain: string
  /** Also with nothing but quotation marks for strings. */
  code: string
}

/** A test or a group of tests, with its annotations. */
export interface Declaration extends Span {
  name: string
  isGroup: boolean
}

/** How tests are written in one language. Every pattern is global. */
export interface Language {
  files: RegExp
  /** Matches a comment in its first group, or else a string. */
  lexemes: RegExp
  declarationsIn(source: Source): Declaration[]
  /** What keeps a test or a group from counting. */
  switches: RegExp
  /** What does that to a whole file, when it stands outside the tests. */
  fileSwitches: RegExp
  /** What does that to the tests of other files too. */
  runSwitches?: RegExp
  /** What makes a test the only one to run. Removing the match undoes it. */
  focus?: RegExp
  /** A later test replaces one of the same name. */
  redefines?: boolean
}

export function lexemesOf(comments: RegExp, ...strings: RegExp[]): RegExp {
  return new RegExp([`(${comments.source})`, ...strings.map(({source}) => source)].join('|'), 'gm')
}

export const SLASH_COMMENT = /\/\/.*|\/\*[\s\S]*?\*\//
export const DOUBLE_QUOTED = /"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"/
export const SINGLE_QUOTED = /'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'/
export const TRIPLE_QUOTED = /"""[\s\S]*?"""|'''[\s\S]*?'''/
export const EMPTY_CATCH = /\bcatch\s*(?:\([^()]*\)\s*)?\{\s*\}/
/** A `return` with nothing before it in its block, or right after a condition. */
export const EARLY_RETURN = /(?<=\{\s*)return\b(?=[ \t]*(?:[;}]|$))|\bif\s*\(.*\)\s*return\b(?=[ \t]*(?:;|$))/

export function sourceOf(text: string, {lexemes}: Language): Source {
  const blank = (comment: string): string => comment.replace(/[^\n]/g, ' ')
  const masked = (maskString: (string: string) => string): string =>
    text.replace(lexemes, (found, comment) => (comment === undefined ? maskString(found) : blank(found)))
  return {text, plain: masked((string) => string), code: masked((string) => '"'.repeat(string.length))}
}

/** The content of the string that starts at `position`, after any white space. Undefined when none does. */
export function stringAt({text, code}: Source, position: number): string | undefined {
  const string = /\s*("+)/y
  string.lastIndex = position
  const length = string.exec(code)?.[1]?.length
  return length ? text.slice(string.lastIndex - length + 1, string.lastIndex - 1).replace(/\\(["'])/g, '$1') : undefined
}
