export interface DescriptionParts {
  /** What the agent is for. */
  summary: string
  /** The sample dialogue that follows it. */
  examples: string
  proactive: boolean
}

const MAX_LENGTH = 4000
const EXAMPLES_START = /<example|\bexamples?\s*:|\buser\s*:|示例\s*[:：]/i
const PROACTIVE =
  /(?<!\b(?:not|never|n't) (?:be )?(?:used? )?)(?:\bproactively\b|\bmust be used\b)|(?<![不要勿])(?:主[动動]|必[须須])(?:使用|调用)/i
/** "Not for styling" must not attract requests about styling. */
const DISCLAIMER = /\b(?:(?:do not|don't|never) use|not (?:to be used )?for)\b[^.;\n]*|不(?:适用|用于|负责)[^。；\n]*/gi

export function readDescription(description: string): DescriptionParts {
  // Generated definitions often hold a backslash and an n where a line break was meant.
  const text = description.slice(0, MAX_LENGTH).replace(/\\+n/g, '\n')
  const start = text.search(EXAMPLES_START)
  const summary = start < 0 ? text : text.slice(0, start)
  return {
    summary: summary.replace(DISCLAIMER, ' '),
    examples: text.slice(summary.length).replace(/\b(?:user|context)\s*:/gi, ' '),
    proactive: PROACTIVE.test(summary),
  }
}
