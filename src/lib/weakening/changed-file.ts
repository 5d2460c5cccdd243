/** A file that the agent added, edited or removed. */
export interface ChangedFile {
  /** From the top of the repository. */
  path: string
  /** Null where there is no such file. Empty for one that is no text. Lines end in "\n", and there is no BOM. */
  before: string | null
  after: string | null
}

/** Stands for a file exactly as it was before the task, which may be no file at all. */
export const ORIGINAL = Symbol('original')

/** Files to put in the place of the agent's, by path. Null removes one. */
export type Replacements = Map<string, string | null | typeof ORIGINAL>

/** One thing that the agent did which could make a check pass for no good reason. */
export interface Suspect {
  file: string
  /** Null when it is not about one test. */
  test: string | null
  /** A clause such as `the test "adds" was deleted`. */
  what: string
}

/** A part of a text, as offsets. */
export interface Span {
  start: number
  end: number
}

/** Replaces several parts of a text. Of two that overlap, the outer one wins. */
export function splice(text: string, edits: (Span & {text: string})[]): string {
  let result = ''
  let position = 0
  const isInsertion = ({start, end}: Span): number => Number(start === end)
  for (const edit of edits.toSorted((a, b) => a.start - b.start || isInsertion(b) - isInsertion(a) || b.end - a.end)) {
    if (edit.start < position) continue
    result += text.slice(position, edit.start) + edit.text
    position = edit.end
  }
  return result + text.slice(position)
}
