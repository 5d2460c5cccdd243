/** Removes the variables with which a vendor tells its shell commands about the session that started them. */
export function withoutMarkers(names: string[]): Record<string, undefined> {
  return Object.fromEntries(names.map((name) => [name, undefined]))
}
