/** The source of a regular expression for a pattern in which `*` stands for `anyText`, and `?` for one character. */
export function wildcardSource(pattern: string, anyText = '.*'): string {
  return pattern.replace(/\*+|[?.+^${}()|[\]\\]/g, (sign) =>
    sign[0] === '*' ? anyText : sign === '?' ? '.' : `\\${sign}`,
  )
}

export function fitsWildcard(pattern: string, text: string): boolean {
  return new RegExp(`^${wildcardSource(pattern)}$`, 's').test(text)
}
