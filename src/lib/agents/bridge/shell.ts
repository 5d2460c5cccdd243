/** Quoted text, an escaped character, a redirection of a descriptor, a separator of commands, or any other character. */
const TOKEN = /'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|&>|[;&|\n()`]|./gs
const SEPARATOR = /^[;&|\n()`]$/
const SUBSTITUTION = /\$\((.*)\)|`(.*)`/s
/** What can stand in front of a command without being one. */
const PREFIX = /^(?:(?:[{}!]|if|then|elif|else|fi|while|until|do|done|time|\w+=(?:'[^']*'|"[^"]*"|\S)*)(?:\s+|$))+/

/** The commands of a script, with those in substitutions. It does not look into what `sh -c` or `xargs` would run. */
export function simpleCommands(script: string): string[] {
  const commands = ['']
  const substituted: string[] = []
  for (const [token] of script.matchAll(TOKEN)) {
    if (SEPARATOR.test(token)) commands.push('')
    else commands[commands.length - 1] += token === '\\\n' ? ' ' : token
    const [, inBrackets, inBackticks] = (token.startsWith('"') && SUBSTITUTION.exec(token)) || []
    if (inBrackets ?? inBackticks) substituted.push(...simpleCommands((inBrackets ?? inBackticks) as string))
  }
  const own = commands.map((command) => command.trim().replace(PREFIX, '').replace(/\s+/g, ' '))
  return [...own.filter(Boolean), ...substituted]
}
