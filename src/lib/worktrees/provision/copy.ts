import {availableParallelism} from 'node:os'
import {basename, dirname} from 'node:path'
import {groupBy} from '../../base/lists.js'
import {shellWord} from '../../base/text.js'
import type {Shell} from '../../process/shell.js'

/** A file, link or folder that keeps its name. */
export interface Copy {
  source: string
  intoFolder: string
}

const MAX_PARALLEL_COPIES = 4
/** Keeps a command below the system's limit on one argument. */
const MAX_COPIES_PER_COMMAND = 250

/**
 * Never hard links: a patch or an install script that writes in place would reach the checkout through them.
 * Times are kept because npm, pnpm and Python judge by them what is up to date.
 */
const CLONE_FLAGS = process.platform === 'darwin' ? '-RPpc' : '-RP --preserve=mode,timestamps --reflink=auto'
const PORTABLE_FLAGS = '-RPpf'

/** Copies with the system's `cp`, sharing blocks where the file system can. Returns what it said if it failed. */
export async function copyAll(copies: Copy[], shell: Shell): Promise<string | undefined> {
  const parallel = Math.min(availableParallelism(), MAX_PARALLEL_COPIES, copies.length)
  const count = Math.max(parallel, Math.ceil(copies.length / MAX_COPIES_PER_COMMAND))
  const shares = Array.from({length: count}, (_, share) => copies.filter((_copy, index) => index % count === share))
  const results = await Promise.allSettled(shares.map((share) => shell(scriptFor(share), '/')))
  // Only once all have ended, so that none writes to a worktree that is being removed.
  const finished = results.map((result) => {
    if (result.status === 'rejected') throw result.reason
    return result.value
  })
  return finished.find(({exitCode}) => exitCode !== 0)?.output
}

function scriptFor(copies: Copy[]): string {
  const byFolders = groupBy(copies, ({source, intoFolder}) => `${shellWord(dirname(source))} ${shellWord(intoFolder)}`)
  const nameOf = ({source}: Copy): string => shellWord(`./${basename(source)}`)
  return [
    `system_cp() { command -p cp "$@"; }`,
    `copy() (cd "$1" && into=$2 && shift 2 && { system_cp ${CLONE_FLAGS} "$@" "$into" 2>/dev/null || system_cp ${PORTABLE_FLAGS} "$@" "$into"; })`,
    'failed=0',
    ...[...byFolders].map(([folders, group]) => `copy ${folders} ${group.map(nameOf).join(' ')} || failed=1`),
    'exit $failed',
  ].join('\n')
}
