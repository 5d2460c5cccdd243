import {realpathSync} from 'node:fs'
import {join, relative} from 'node:path'
import {statIfPresent} from '../base/files.js'
import {foldersUpFrom, isInside} from '../base/paths.js'

/** `replace` is for a file that is written by renaming a draft beside it over it. */
export type Permission = 'read' | 'hide' | 'replace' | 'write'

/** What holds for a path and all below it, unless a rule for a deeper path says otherwise. Without any, it is `read`. */
export interface Rule {
  path: string
  permission: Permission
  /** For `replace`, where the system cannot allow that: the file that stands in for this one. */
  copy?: string
}

export function rulesFor(permission: Permission, paths: string[]): Rule[] {
  return paths.map((path) => ({path, permission}))
}

/**
 * With real paths, outermost first. Of two rules for one path the later wins. One that changes nothing is left out:
 * bubblewrap makes a mount of each, and no file can be renamed or linked from one mount to another.
 */
export function arrange(rules: Rule[]): Rule[] {
  const byPath = new Map(rules.map(({path, permission}) => [realPathOf(path), permission]))
  const arranged: Rule[] = []
  for (const [path, permission] of [...byPath].sort(([a], [b]) => a.length - b.length)) {
    const inherited = permissionAt(path, arranged)
    const addsNothing = permission === inherited || (permission === 'replace' && inherited === 'write')
    // Variables such as KUBECONFIG are often set to /dev/null, which must stay as it is.
    if (!addsNothing && !statIfPresent(path)?.isCharacterDevice()) arranged.push({path, permission})
  }
  return arranged
}

/** For a real path and arranged rules. */
export function permissionAt(path: string, rules: Rule[]): Permission {
  return rules.findLast((rule) => isInside(path, rule.path))?.permission ?? 'read'
}

/** With links followed, as far as the path exists. */
export function realPathOf(path: string): string {
  const existing = foldersUpFrom(path).find((folder) => statIfPresent(folder))
  try {
    return existing ? join(realpathSync.native(existing), relative(existing, path)) : path
  } catch {
    // It has just been removed.
    return path
  }
}
