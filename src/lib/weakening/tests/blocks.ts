// Where a block of code ends. All of it works on code whose comments and strings are masked.

const OPENING = '([{'
const CLOSING = ')]}'

/** The offset after the bracket that closes the one at `opening`, or the end of the code. */
export function afterBrackets(code: string, opening: number): number {
  let depth = 0
  for (let position = opening; position < code.length; position++) {
    const character = code.charAt(position)
    if (OPENING.includes(character)) depth++
    else if (CLOSING.includes(character) && --depth === 0) return position + 1
  }
  return code.length
}

/** The offset after the first block in braces from `position` on, or after a semicolon that comes first. */
export function afterBody(code: string, position: number): number {
  for (let next = position; next < code.length; next++) {
    const character = code.charAt(next)
    if (character === '{') return afterBrackets(code, next)
    if (character === ';') return next + 1
    if (character === '}') return next
    if (OPENING.includes(character)) next = afterBrackets(code, next) - 1
  }
  return code.length
}

/** The offset after the lines that are indented further than the one at `position`, and an `end` that closes them. */
export function afterIndented(code: string, position: number): number {
  const lines = /^([ \t]*)(\S.*)$/gm
  lines.lastIndex = code.lastIndexOf('\n', position) + 1
  const depth = lines.exec(code)?.[1]?.length ?? 0
  let end = lines.lastIndex || code.length
  for (let line = lines.exec(code); line; line = lines.exec(code)) {
    const indent = line[1]?.length ?? 0
    if (indent <= depth) return indent === depth && /^(?:end\b|\})/.test(line[2] ?? '') ? lines.lastIndex : end
    end = lines.lastIndex
  }
  return end
}

/** The same code with each statement on one line, for a language in which brackets continue a line. */
export function joinContinuedLines(code: string): string {
  let depth = 0
  return code.replace(/[()[\]{}]|\\?\n/g, (found) => {
    if (found.endsWith('\n')) return depth > 0 || found !== '\n' ? ' '.repeat(found.length) : found
    depth = Math.max(0, depth + (OPENING.includes(found) ? 1 : -1))
    return found
  })
}
