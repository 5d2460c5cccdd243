import type {Backend} from './backend.js'
import type {Rule} from './rules.js'

export const seatbelt: Backend = {
  name: 'seatbelt',
  command: 'sandbox-exec',
  argsFor: ({program, args}, rules) => ['-p', profileFor(rules), program, ...args],
  nests: false,
  replacesFiles: true,
  staysAsParent: false,
  refusalText: 'Operation not permitted',
  fixes: {
    missing: 'Put /usr/bin, which has sandbox-exec, on PATH.',
    failing: "Run oma outside any other tool's sandbox, since Seatbelt does not start inside itself.",
  },
}

/** In a profile the last line that matches decides, so the rules must come outermost first. */
export function profileFor(rules: Rule[]): string {
  return [
    '(version 1)',
    '(allow default)',
    '(deny file-write*)',
    '(allow file-write* (subpath "/dev"))',
    ...rules.flatMap(linesFor),
    // macOS lets no sandboxed process start a setuid program, and a nested oma finds its processes with this one.
    '(allow process-exec (literal "/bin/ps") (with no-sandbox))',
  ].join('\n')
}

function linesFor({path, permission}: Rule): string[] {
  const quoted = `"${path.replace(/["\\]/g, '\\$&')}"`
  switch (permission) {
    case 'read':
      return [`(allow file-read* (subpath ${quoted}))`, `(deny file-write* (subpath ${quoted}))`]
    case 'write':
      return [`(allow file-read* file-write* (subpath ${quoted}))`]
    case 'replace':
      return [`(allow file-read* file-write* (prefix ${quoted}))`]
    case 'hide':
      return [`(deny file-read* file-write* (subpath ${quoted}))`]
  }
}
