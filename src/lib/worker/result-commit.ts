import {withTempFolder} from '../base/temp-folder.js'
import {withBytesKept} from '../git/convert.js'
import type {WorkState} from '../store/record.js'
import {Work} from '../worktrees/work.js'

/**
 * The commit on a job's branch, with the changed files byte for byte. Stored as git would, a new file could reach the
 * submitter as an LFS pointer, or with other line endings than were checked.
 */
export function resultCommit(state: WorkState): Promise<string> {
  return withTempFolder(async (scratch) => {
    const work = await Work.of(state, {scratch})
    const {repository} = work
    const saved = state.result as string
    if (!repository.exactView.converts) return saved
    const {exact, stored} = await work.treesOf(saved)
    const tree = await withBytesKept(repository, exact, await work.base(), scratch)
    if (tree === stored) return saved
    const commit = await repository.commit(tree, saved, 'The work, byte for byte')
    await repository.git(['update-ref', `refs/heads/${state.branch}`, commit])
    return commit
  })
}
