import {join} from 'node:path'

/** The variables with which oma behaves as on a Mac whose `ps` is `slow`, `blocked`, `silent` or `fine`. */
export function asOnMac(fault: string) {
  return {NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'macos.cjs'))}`, PS_FAULT: fault}
}
