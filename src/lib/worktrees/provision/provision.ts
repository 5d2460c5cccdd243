import {asUsersError} from '../../base/errors.js'
import type {Shell} from '../../process/shell.js'
import {copyIntoWorktree} from './copy-in.js'
import {isDependency, listIgnored} from './ignored.js'
import {listIncluded} from './include.js'
import {installMissing} from './install.js'
import {cloneSubmodules} from './submodules.js'

export interface Provisioned {
  /** Paths from the worktree's top that were put there and are never to be committed. Folders end in "/". */
  paths: string[]
  /** For the user, such as dependencies that could not be made ready. */
  notes: string[]
}

export interface ProvisionOptions {
  /** The top of the user's checkout, which is only read. */
  checkout: string
  worktree: string
  /** The folder inside the worktree that the agent works in. */
  workspace: string
  shell: Shell
}

/** Adds what git leaves out of a new worktree: submodules, the files of `.worktreeinclude` and dependencies. */
export async function provisionWorktree(options: ProvisionOptions): Promise<Provisioned> {
  const {checkout, worktree} = options
  const [ownIgnored, submodules] = await Promise.all([listIgnored(checkout), cloneSubmodules(checkout, worktree)])
  const ignored = [...ownIgnored, ...submodules.ignored]
  const dependencies = ignored.filter((path) => isDependency(path, options))
  const notes = submodules.notes
  const included = await listIncluded(options, ownIgnored, dependencies).catch((error: unknown) => {
    const {message, hint} = asUsersError(error)
    notes.push(`${message} ${hint}`)
    return []
  })
  const copied = await copyIntoWorktree(options, [...dependencies, ...included], ignored)
  const installed = await installMissing(options, dependencies)
  return {
    paths: [...new Set([...copied.paths, ...installed.paths])].sort(),
    notes: [...notes, ...copied.notes, ...installed.notes],
  }
}
