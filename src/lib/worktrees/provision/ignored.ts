/** Whether `path` is the entry, or lies in it. */
export function covers(entry: string, path: string): boolean {
  return `${path}/`.startsWith(entry.endsWith('/') ? entry : `${entry}/`)
}

/** Without repeats, and without those that lie in another. */
export function outermost(paths: string[]): string[] {
  const kept: string[] = []
  for (const path of paths.toSorted()) if (kept.length === 0 || !covers(kept.at(-1) as string, path)) kept.push(path)
  return kept
}
