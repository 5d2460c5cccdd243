import {copyFileSync, readFileSync, rmSync, statSync} from 'node:fs'
import {join} from 'node:path'
import {linkStat} from '../base/files.js'
import {tryGit} from '../git/git.js'
import {BlobFile} from './blobs.js'
import type {Slot} from './drafts.js'
import type {Journal} from './journal.js'

/**
 * Whether a file that was changed after its swap has lost what the swap brought, as after `git stash` or `git reset
 * --hard`. An edit on top keeps that: merging the same change into the file once more then does nothing.
 */
export async function isReverted({before, after, target}: Slot, journal: Journal): Promise<boolean> {
  if (!after || !linkStat(target)?.isFile()) return true
  if (!before) return false
  const [now, merged, base, change] = ['now', 'merged', 'before', 'after'].map((name) =>
    join(journal.pendingDir, name),
  ) as [string, string, string, string]
  for (const path of [base, change]) rmSync(path, {force: true})
  try {
    for (const copy of [now, merged]) copyFileSync(target, copy)
    BlobFile.use(journal.blobsFile, (blobs) => {
      blobs.copyTo(base, before.oid, 0o600)
      blobs.copyTo(change, after.oid, 0o600)
    })
    // An edit next to the change clashes with it. Keeping both sides sees past that, but would miss an undone deletion.
    const union = statSync(change).size > statSync(base).size ? ['--union'] : []
    const isClean = (await tryGit('/', ['merge-file', '--quiet', ...union, merged, base, change])) !== undefined
    return !isClean || !readFileSync(merged).equals(readFileSync(now))
  } finally {
    for (const path of [now, merged, base, change]) rmSync(path, {force: true})
  }
}
