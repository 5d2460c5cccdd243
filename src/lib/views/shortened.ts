export const MAX_LISTED = 20

/** The first lines of a list, and how many more there are. */
export function shortened(lines: string[]): string[] {
  const more = lines.length - MAX_LISTED
  return more > 0 ? [...lines.slice(0, MAX_LISTED), `and ${more} more; --json lists all`] : lines
}
