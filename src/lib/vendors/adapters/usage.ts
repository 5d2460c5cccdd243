import type {Usage} from '../contract.js'

export const NO_USAGE: Usage = {inputTokens: null, cachedTokens: null, outputTokens: null, costUsd: null}

/** Null only when no part was reported. */
export function sum(...parts: (number | null)[]): number | null {
  return parts.reduce((total, part) => (part === null ? total : (total ?? 0) + part), null)
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: sum(a.inputTokens, b.inputTokens),
    cachedTokens: sum(a.cachedTokens, b.cachedTokens),
    outputTokens: sum(a.outputTokens, b.outputTokens),
    costUsd: sum(a.costUsd, b.costUsd),
  }
}
