import {lineAfter, lineBefore} from '../lines.js'
import {isInComment, isSource, isTestOrSample, matchesOf, type Scanner} from './scanner.js'

const MAX_STATEMENT = 2000
/** A string that starts with a word of SQL. Mixed case, as in "Select a file", is a sentence. */
const OPENING =
  /("""|'''|["'`])[\s(]{0,80}(?=(?:SELECT|INSERT|UPDATE|DELETE|DROP|WITH|WHERE|AND|ORDER|select|insert|update|delete)\s)/g
const STATEMENT = new RegExp(
  `^(?:${[
    /SELECT\s[\s\S]{1,500}?\sFROM\s/,
    /select\s+(?:distinct\s+)?[\w.*()${}]+(?:,\s*[\w.*()${}]+){0,40}\s+from\s/,
    /INSERT\s+(?:OR \w+ )?INTO\s|insert\s+into\s/,
    /UPDATE\s+\S+\s+SET\s|update\s+\S+\s+set\s/,
    /DELETE\s+FROM\s|delete\s+from\s+\S+\s+where\s/,
    /DROP\s+TABLE\s|WITH\s+\w+\s+AS\s|ORDER BY\s/,
    /(?:WHERE|AND)\s+[\w.]+\s*(?:[=<>]|I?LIKE\s|IN\s)/,
  ]
    .map(({source}) => source)
    .join('|')})`,
)
/** Constants, and a list of `?` marks, hold nothing from outside. */
const HARMLESS = /^\s*(?:(?:\w+\.)?[A-Z][A-Z\d_]+\s*$|\w*(?:placeholders|marks)\b)|^.{0,60}['"]\?['"]/

export const sqlScanner: Scanner = {
  name: 'SQL Injection',
  noun: 'string-built statement',
  tolerance: 0,
  reads: (file) => isSource(file) && !/\.(?:sql|sh|s?css|html)$/.test(file) && !isTestOrSample(file),
  scan: (text, file) =>
    matchesOf(OPENING, text)
      .filter((opening) => isBuiltFromValues(text, opening, file))
      .map(({index}) => ({offset: index})),
}

function isBuiltFromValues(text: string, opening: RegExpExecArray, file: string): boolean {
  const quote = opening[1] as string
  const start = opening.index + opening[0].length
  const rest = text.slice(start, start + MAX_STATEMENT)
  const length = rest.replace(/\\./g, '  ').indexOf(quote)
  const body = length < 0 ? rest : rest.slice(0, length)
  const before = lineBefore(text, opening.index)
  if (!STATEMENT.test(body) || isInComment(before)) return false

  const lead = text.slice(Math.max(0, opening.index - 80), opening.index)
  const end = start + body.length + quote.length
  const after = text.slice(end, end + 300)
  const marks = interpolationOf(lead, quote, file)
  const inserted = marks ? [...body.matchAll(marks)].map((match) => match[1] ?? match[2] ?? '') : []
  // Further strings may come first, as in a statement over several lines.
  const appended = /^(?:\s*\+\s*(?:"[^"\n]*"|'[^'\n]*'))*\s*(?:\+|\.(?=\s*\$))\s*([\w$][\w$.]*)/.exec(after)?.[1]
  if ([...inserted, ...(appended ? [appended] : [])].some((value) => !HARMLESS.test(value))) return true

  const isFormatted = /(?:Sprintf|sprintf|[fF]ormat!?)\(\s*$/.test(lead) || /^\s*(?:%\s*[\w({]|\.format\()/.test(after)
  const values = lineAfter(text, end).replace(/^\s*(?:,|%|\.format\()|[\s);,]+$/g, '')
  return isFormatted && /%(?:\(\w+\))?[sv]|\{\w*\}/.test(body) && !HARMLESS.test(values)
}

/** How values get into this string, if they can. */
function interpolationOf(lead: string, quote: string, file: string): RegExp | undefined {
  // A tagged template, such as sql`...`, passes its values as parameters, and so does a numbered `$${n}`.
  if (quote === '`') return /(?<!\breturn)(?<=[\w>)])$/.test(lead) ? undefined : /(?<!\$)\$\{([^}]{1,200})\}/g
  if (/(?:\b(?:[fF][rR]?|[rR][fF])|\$@?)$/.test(lead)) return /\{([^{}]{1,200})\}/g
  if (/\.(?:rb|exs?)$/.test(file)) return /#\{([^}]{1,200})\}/g
  const hasDollars = file.endsWith('.dart') || (/\.(?:php|kts?)$/.test(file) && quote !== "'")
  return hasDollars ? /\$\{([^}]{1,200})\}|\$([a-zA-Z_]\w*)/g : undefined
}
