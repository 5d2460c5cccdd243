import {type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument} from 'yaml'
import type * as z from 'zod/mini'
import {type ErrorCode, messageOf, OmaError} from './errors.js'
import {displayPath} from './paths.js'
import {readText} from './read-text.js'

type Path = readonly PropertyKey[]

/** Keys match whatever their letter case, and with `-` for `_`. */
export function foldKey(key: unknown): string {
  return String(key).toLowerCase().replaceAll('-', '_')
}

/** A YAML file that users write. Every error names the file and the line. */
export class YamlFile {
  private readonly lines = new LineCounter()
  private readonly document: Document
  private readonly name: string
  private readonly code: ErrorCode

  constructor(path: string, code: ErrorCode, text: string = readText(path)) {
    this.name = displayPath(path)
    this.code = code
    this.document = parseDocument(text, {lineCounter: this.lines, merge: true, prettyErrors: false})
    const [error] = this.document.errors
    if (error) {
      const hint =
        'Fix the YAML there: indent with plain spaces, put text that holds ": " in quotes, and leave out Markdown fences.'
      throw new OmaError(code, `${error.message}.`, hint).at(this.placeAt(error.pos[0]))
    }
  }

  parse<Schema extends z.ZodMiniType>(schema: Schema): z.output<Schema> {
    const result = schema.safeParse(this.toData() ?? {}, {reportInput: true})
    if (result.success) return result.data
    const {issues} = result.error
    // A misspelt key also makes a required one go missing, and is the better thing to report.
    const issue = issues.find(({code}) => code === 'custom') ?? (issues[0] as z.core.$ZodIssue)
    const key = issue.path.findLast((step) => typeof step === 'string')
    const hint = issue.code === 'custom' ? issue.params?.hint : undefined
    if (hint) throw this.errorAt(issue.path, issue.message, hint)
    const subject = key ? `"${key}"` : 'The file'
    if (issue.input === undefined)
      throw this.errorAt(issue.path, `${subject} is missing.`, `Add it, as ${issue.message}.`)
    throw this.errorAt(issue.path, `${subject} is not valid.`, `Make it ${issue.message}.`)
  }

  errorAt(path: Path, message: string, hint: string): OmaError {
    return new OmaError(this.code, message, hint).at(this.placeOf(path))
  }

  /** `file:line` of a value, or of the nearest thing around it that exists. */
  placeOf(path: Path): string {
    return this.placeAt(this.find(path).offset)
  }

  /** The comment behind an unquoted value, without its `#`. */
  commentAfter(path: Path): string | undefined {
    const {node} = this.find(path)
    return (isScalar(node) && node.type === 'PLAIN' && node.comment) || undefined
  }

  toData(): unknown {
    try {
      return this.document.toJS({maxAliasCount: 20_000})
    } catch (error) {
      throw this.errorAt([], `${messageOf(error)}.`, 'Put text that starts with * in quotes, or check the aliases.')
    }
  }

  private find(path: Path): {node: unknown; offset: number} {
    let node: unknown = this.document.contents
    let offset = 0
    for (const step of path) {
      const pair = isMap(node) ? node.items.find(({key}) => foldKey(key) === foldKey(step)) : undefined
      node = isSeq(node) ? node.items[Number(step)] : pair?.value
      const start = pair?.key ?? node
      if (isNode(start) && start.range) offset = start.range[0]
    }
    return {node, offset}
  }

  private placeAt(offset: number): string {
    return `${this.name}:${this.lines.linePos(offset).line}`
  }
}
