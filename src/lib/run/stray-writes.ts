import {relative} from 'node:path'
import {linkStat} from '../base/files.js'
import type {ToolCall} from '../conversation/session.js'

// Without a sandbox, nothing keeps an agent from writing to the checkout by its absolute path. Its tool calls show it.

/** The checkout's files that tool calls name, and that have changed since `sinceMs`. Paths are from `top`. */
export interface StrayWrites {
  /** Named by an editing tool. */
  certain: string[]
  /** Named in a command, which may only have read them. */
  likely: string[]
}

/** Runs share these on purpose. */
const SHARED = /(^|\/)(\.serena\/memories|\.agents\/results)\//

export function findStrayWrites(calls: ToolCall[], top: string, sinceMs: number): StrayWrites {
  const namedBy = (kind: ToolCall['kind']): string[] => {
    const paths = calls.filter((call) => call.kind === kind).flatMap(({detail}) => pathsIn(detail, top))
    return [...new Set(paths)].filter((path) => hasChanged(path, sinceMs)).map((path) => relative(top, path))
  }
  const certain = namedBy('edit')
  return {certain, likely: namedBy('shell').filter((file) => !certain.includes(file))}
}

/** A path may hold spaces, so each is taken both up to a quote or a comma and up to the end of its word. */
function pathsIn(text: string, top: string): string[] {
  const rests = text.split(`${top}/`).slice(1)
  return rests
    .flatMap((rest) => [rest.split(/["'\n]|, /)[0], rest.split(/[\s"';|&<>)]/)[0]])
    .filter((rest) => !SHARED.test(rest as string))
    .map((rest) => `${top}/${rest}`)
}

function hasChanged(path: string, sinceMs: number): boolean {
  try {
    const stats = linkStat(path)
    return stats !== undefined && !stats.isDirectory() && stats.ctimeMs >= sinceMs
  } catch {
    // The text was no path.
    return false
  }
}
