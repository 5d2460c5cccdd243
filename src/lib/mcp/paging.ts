/** As JSON. With the rest of a result it stays under 25,000 characters, where the strictest client cuts. */
const PAGE_LENGTH = 16_000

export interface Page<Content> {
  content: Content
  /** Absent on the last page. */
  nextOffset?: number
}

export function pageOfText(text: string, offset: number): Page<string> {
  // By code point, so that no page ends inside a character.
  const {content, nextOffset} = pageOfList([...text.slice(offset, offset + PAGE_LENGTH + 2)], 0, String, escapedLength)
  const page = content.join('')
  return {content: page, nextOffset: nextOffset && offset + page.length}
}

/** At least one item, so that a caller always gets on. */
export function pageOfList<Item, View>(
  items: Item[],
  offset: number,
  viewOf: (item: Item) => View,
  lengthOf = (view: View): number => JSON.stringify(view).length + 1,
): Page<View[]> {
  const content: View[] = []
  let length = 0
  for (const item of items.slice(offset)) {
    const view = viewOf(item)
    length += lengthOf(view)
    if (length > PAGE_LENGTH && content.length > 0) return {content, nextOffset: offset + content.length}
    content.push(view)
  }
  return {content}
}

export function cut(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text
  const start = text.slice(0, maxLength).replace(/[\ud800-\udbff]$/, '')
  return `${start}… (cut; ${text.length - start.length} more characters)`
}

/** The first few lines of a list, or undefined for none. */
export function someOf(lines: string[], count: number, maxLength: number): string[] | undefined {
  const shown = lines.slice(0, count).map((line) => cut(line, maxLength))
  if (lines.length > count) shown.push(`… and ${lines.length - count} more`)
  return shown.length > 0 ? shown : undefined
}

function escapedLength(text: string): number {
  return JSON.stringify(text).length - 2
}
