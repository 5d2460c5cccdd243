/** Each repeated look may take this share of a core, so that a larger store is looked at less often. */
const SHARE_OF_CORE = 0.002

/** Calls `look` every `everyMs` or, if it is costly, less often. Returns the function that ends it. */
export function repeatCheaply(look: () => void, everyMs: number): () => void {
  let timer = setTimeout(again, everyMs)
  function again(): void {
    const before = process.cpuUsage()
    look()
    const {user, system} = process.cpuUsage(before)
    timer = setTimeout(again, Math.max(everyMs, (user + system) / 1000 / SHARE_OF_CORE))
  }
  return () => clearTimeout(timer)
}
