const EXAMPLE_KEY = /\b(?:x-)?examples?["']?\s*[:=]/i
const DESCRIBES_API =
  /openapi|swagger|schemas?\b|json_schema|\b(?:properties|responses|requestBody)["']?\s*:|@ApiProperty/i
/** How far above a value its `example` key is looked for. */
const REACH = 4000

/** Tells whether an offset lies in an `example` of an API description, where values are made up. */
export function exampleTester(text: string): (offset: number) => boolean {
  let describesApi: boolean | undefined
  return (offset) => {
    describesApi ??= DESCRIBES_API.test(text)
    if (!describesApi) return false
    let depth = Number.POSITIVE_INFINITY
    for (const line of text
      .slice(Math.max(0, offset - REACH), offset)
      .split('\n')
      .reverse()) {
      // The margin of a block comment and the dash of a list item count as indentation.
      const indent = line.search(/[^\s*-]/)
      if (indent < 0 || indent >= depth) continue
      if (EXAMPLE_KEY.test(line)) return true
      depth = indent
    }
    return false
  }
}
