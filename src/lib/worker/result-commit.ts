import {withTempFolder} from '../base/temp-folder.js'
import {withBytesKept} from '../git/convert.js'
import type {HeldWork, WorkState} from '../store/work-state.js'
import {Work} from '../worktrees/work.js'

/**
 * The commit on a job's branch, with the changed files byte for byte. Stored as git would, a new file could reach the
 * submitter as an LFS pointer, or with other line endings than were checked.
 */
export function resultCommit(state: WorkState, sessionDir: string): Promise<string> {
  return withTempFolder(async (scratch) => {
    const work = await Work.of(state, {scratch, sessionDir})
    const {repository} = work
    const saved = (state.held as HeldWork).result
    if (!repository.exactView.converts) return saved
    const {before, after} = await work.change()
    const tree = await withBytesKept(repository, after, before, scratch)
    if (tree === (await repository.treeOf(saved))) return saved
    const commit = await repository.commit(tree, saved, 'The work, byte for byte')
    await repository.git(['update-ref', `refs/heads/${state.branch}`, commit])
    return commit
  })
}
