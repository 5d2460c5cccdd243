import {OmaError} from '../base/errors.js'
import {withTempFolder} from '../base/temp-folder.js'
import {shellWord} from '../base/text.js'
import {withOwnShell} from '../process/own-shell.js'
import {clearAfterCrash} from '../recovery/crash.js'
import {Gate, hasChecks} from '../run/checks.js'
import {WorktreeSite} from '../run/in-worktree.js'
import {isFinished, type Run, type RunRecord} from '../store/record.js'
import type {RunStore} from '../store/store.js'
import {taskHere} from '../store/task-spec.js'
import {lastInWorktree, markMerged} from '../worktrees/lineage.js'
import {withWorktreeLock} from '../worktrees/worktree.js'

export interface MergeReport {
  run: RunRecord
  /** Files that now hold conflict markers. */
  conflicts: string[]
}

/** Merges a finished run's work. One that had passed its checks must pass them again if the checkout has moved. */
export function mergeRun(store: RunStore, asked: RunRecord, withMarkers: boolean): Promise<MergeReport> {
  const last = lastInWorktree(store, asked)
  const merge = (): Promise<MergeReport> => mergeAlone(store, asked, withMarkers)
  return last.owner?.work && isFinished(last) ? withWorktreeLock(last.owner.work, merge) : merge()
}

async function mergeAlone(store: RunStore, asked: RunRecord, withMarkers: boolean): Promise<MergeReport> {
  const [record] = (await clearAfterCrash(store, [lastInWorktree(store, asked)])) as [RunRecord]
  const {owner} = record
  if (!isFinished(record))
    throw new OmaError('usage', `${record.id} is still at work.`, `Wait for it: oma run:wait ${shellWord(record.id)}`)
  if (!owner?.work)
    throw new OmaError(
      'usage',
      `${record.id} had no worktree, so there is nothing to merge.`,
      'What it changed is in the checkout already.',
    )
  if (record.merged) return {run: record, conflicts: []}

  const task = taskHere(store, record)
  const update = (progress: Partial<Run>): void => store.save(Object.assign(record, progress, {activity: null}))
  return withTempFolder((scratch) =>
    withOwnShell(async (shell, signal) => {
      const site = await WorktreeSite.of({
        store,
        root: store.root,
        task: {workspace: task.workspace, work: owner.work ?? null, settings: {merge: true}},
        record,
        scratch,
        shell,
        signal,
        withMarkers,
        onProgress: update,
        onNote: (note) => update({notes: [...new Set([...record.notes, note])]}),
        onWork(work) {
          owner.work = work
          update({})
        },
      })
      // Merging a run that failed its checks is the user's own decision.
      const isChecked = hasChecks(task.settings) && (record.status === 'completed' || record.reason === 'conflict')
      const onResults = (results: Run['checks']): void => update({checks: [...record.checks, ...results]})
      const gate = isChecked
        ? new Gate({
            root: store.root,
            record,
            settings: task.settings,
            site,
            shell,
            onStart() {},
            onResults,
          })
        : undefined
      try {
        await site.prepare()
        if (!(await site.deliver(gate))) {
          throw new OmaError(
            'check',
            `Nothing was merged. ${gate?.summary}`,
            `Have the agent repair it: oma run:resume ${shellWord(record.id)}`,
          )
        }
      } finally {
        await site.close()
      }
      markMerged(store, record.session, owner.work as NonNullable<typeof owner.work>)
      return {run: record, conflicts: site.conflicts}
    }),
  )
}
