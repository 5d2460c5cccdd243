export interface PatchLine {
  kind: 'added' | 'removed' | 'context' | 'hunk' | 'note'
  text: string
  /** In the old file for a removed line, else in the new. */
  number?: number
}

export interface PatchFile {
  name: string
  lines: PatchLine[]
}

const TELLING_HEADER = /^(new file|deleted file|rename from|new mode|GIT binary patch|Binary files)/

/** Splits what git prints into files with numbered lines. */
export function parsePatch(patch: string): PatchFile[] {
  return patch
    .split(/^diff --git /m)
    .slice(1)
    .map((section) => {
      const [title = '', ...rest] = section.replace(/\n$/, '').split('\n')
      const firstHunk = rest.findIndex((line) => line.startsWith('@@'))
      const header = firstHunk < 0 ? rest : rest.slice(0, firstHunk)
      const notes = header.filter((line) => TELLING_HEADER.test(line)).map((text): PatchLine => ({kind: 'note', text}))
      return {name: nameIn(title), lines: [...notes, ...numbered(rest.slice(header.length))]}
    })
}

function nameIn(title: string): string {
  const quoted = / "b\/(.*)"$/.exec(title)?.[1]
  if (quoted === undefined) return /^a\/(.*) b\/\1$/.exec(title)?.[1] ?? title.replace(/^.* b\//, '')
  // git writes the bytes of other alphabets in octal.
  return quoted.replace(/(?:\\[0-7]{3})+/g, (bytes) =>
    new TextDecoder().decode(Uint8Array.from(bytes.split('\\').slice(1), (octal) => Number.parseInt(octal, 8))),
  )
}

function numbered(lines: string[]): PatchLine[] {
  let before = 0
  let after = 0
  return lines.map((text) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text)
    if (hunk) {
      before = Number(hunk[1])
      after = Number(hunk[2])
      return {kind: 'hunk', text}
    }
    if (text.startsWith('\\')) return {kind: 'note', text}
    if (text.startsWith('+')) return {kind: 'added', text, number: after++}
    if (text.startsWith('-')) return {kind: 'removed', text, number: before++}
    before++
    return {kind: 'context', text, number: after++}
  })
}
