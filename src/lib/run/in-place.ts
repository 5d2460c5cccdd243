import {join} from 'node:path'
import {isInside} from '../base/paths.js'
import {type Difference, NO_DIFFERENCE, watchChanges} from '../git/changes.js'
import {findGitTop} from '../project/root.js'
import {baselineOf} from './baseline.js'
import type {Site, SiteSetting} from './site.js'
import {enterAsWriter} from './writers.js'

/** The agent works in the checkout itself, so its changes are there as soon as it makes them. */
export async function openInPlace(setting: SiteSetting): Promise<Site> {
  const {root, task, scratch, signal} = setting
  const {workspace, settings} = task
  const top = findGitTop(workspace)
  const writer = task.access === 'read-only' ? undefined : enterAsWriter(workspace)
  const changesSinceStart =
    writer && top && !writer.sharesFolder ? await watchChanges(workspace, scratch, signal) : null
  const difference = async (): Promise<Difference | null> => {
    if (!writer) return NO_DIFFERENCE
    const found = writer.sharesFolder ? null : await changesSinceStart?.()
    return (!writer.sharesFolder && found) || null
  }

  const needsHistory = settings.verify || settings.scope !== null
  const repository =
    top && (needsHistory || settings.checks.length > 0)
      ? await (await import('../git/repository.js')).Repository.at(top)
      : undefined
  // A checkout that git cannot record must not keep the checks from running.
  const tree = async (): Promise<string | null> =>
    (await repository?.snapshot(scratch).catch(() => undefined))?.tree ?? null
  // A resume answers for what the runs before it left unchecked, too.
  const start = needsHistory ? (task.startTree ?? (await tree())) : null
  if (start) setting.onOwner?.({startTree: start})

  return {
    workspace,
    root,
    tree,
    difference,
    async history() {
      const now = start && (await tree())
      if (!repository || !start || !now) return {}
      const files = (await repository.changedPaths(start, now)).map((path) => join(repository.top, path))
      // Beside other writers, only what happened in its own workspace can be this run's doing.
      const changedFiles = !writer ? [] : writer.hadCompany ? files.filter((file) => isInside(file, workspace)) : files
      return {
        changedFiles,
        atBaseline: baselineOf(repository, () => repository.commitOnHead(start, 'Before the task'), setting),
      }
    },
    deliver: async () => true,
    close: () => difference().finally(() => writer?.leave()),
  }
}
