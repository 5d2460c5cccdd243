import {overlaps} from '../base/paths.js'

/** A run of this process that changes the checkout, directly or by a merge. */
export interface Writer {
  workspace: string
  /** Another writer has been at work at the same time. */
  hadCompany: boolean
  /** ... and in the same folder, so nobody can say whose a change there is. */
  sharesFolder: boolean
  leave(): void
}

const writers = new Set<Writer>()

export function enterAsWriter(workspace: string): Writer {
  const writer: Writer = {
    workspace,
    hadCompany: writers.size > 0,
    sharesFolder: false,
    leave: () => writers.delete(writer),
  }
  for (const other of writers) {
    other.hadCompany = true
    if (!overlaps(workspace, other.workspace)) continue
    other.sharesFolder = true
    writer.sharesFolder = true
  }
  writers.add(writer)
  return writer
}
