import {existsSync, realpathSync} from 'node:fs'
import {basename, join} from 'node:path'
import {messageOf} from '../../base/errors.js'
import {namesIn} from '../../base/files.js'
import {withTempFolder} from '../../base/temp-folder.js'
import {tryGit} from '../../git/git.js'
import {withWorktreeLock} from '../../git/locks.js'
import {Repository} from '../../git/repository.js'
import {processTable} from '../../process/table.js'
import {findGitTop} from '../../project/root.js'
import type {RunRecord, WorkState} from '../../store/record.js'
import {isFinished} from '../../store/run.js'
import type {RunStore} from '../../store/store.js'
import {tipOf} from '../../worktrees/branch.js'
import {newIgnoredFiles, workInOtherRepositories} from '../../worktrees/leftovers.js'
import {lastInWorktree, runsInWorktree} from '../../worktrees/lineage.js'
import {THROWAWAY_PREFIX, worktreesFolder} from '../../worktrees/location.js'
import {Work} from '../../worktrees/work.js'
import {Worktree} from '../../worktrees/worktree.js'
import type {Finding, Scope, Skip} from './finder.js'

/** Worktrees whose work is merged or on a branch, and why each other one stays. */
export async function findWorktrees({store, sessions}: Scope): Promise<Finding[]> {
  const runs = [...sessions.values()].flat()
  const lastByPath = new Map(runs.flatMap((run) => (run.owner?.work ? [[run.owner.work.path, run] as const] : [])))
  const top = findGitTop(store.root)
  const findings: Finding[] = []
  for (const [path, run] of lastByPath) {
    if (!existsSync(path)) continue
    const state = run.owner?.work as WorkState
    const description = `worktree of ${run.id} (${path})`
    // git is not run in a repository that a record merely names: its config could name programs.
    const reason = state.top === top ? await whyKeep(run) : 'it belongs to another checkout'
    findings.push(
      reason
        ? {description, reason}
        : {
            description,
            needsConsent: true,
            remove: () => withWorktreeLock(state, () => remove(store, run, state, description)),
          },
    )
  }
  return [...findings, ...(top ? strays(top, new Set([...lastByPath.keys()].map((path) => basename(path)))) : [])]
}

async function whyKeep(run: RunRecord): Promise<string | undefined> {
  if (!isFinished(run)) return 'its run is at work'
  if (run.owner?.landing || run.owner?.work?.move) return 'a merge of its work was cut off'
  return withTempFolder(async (scratch) => {
    const work = await Work.of(run.owner?.work as WorkState, {scratch})
    const {worktree, repository, state} = work
    if (!worktree.isReady) return run.attempts > 0 && !worktree.isIncomplete ? 'git no longer knows it' : undefined
    const now = await work.snapshot({onlyToLook: true})
    const tip = await tipOf(repository, state.branch)
    if (now.tree !== (await (tip ? work.treesOf(tip) : work.base())).exact)
      return `it has changes that are on no branch; take them with "oma run:merge ${run.id}"`
    if (tip && (await tryGit(state.path, ['merge-base', '--is-ancestor', 'HEAD', tip])) === undefined)
      return 'it has commits that are on no branch'
    const [own] = [
      ...(await workInOtherRepositories(now, (await work.base()).exact)),
      ...(await newIgnoredFiles(worktree, now, {withRegenerable: true})),
    ]
    return own && `it has files that git does not carry, such as ${own}; delete those that you do not need`
  }).catch(messageOf)
}

async function remove(
  store: RunStore,
  seen: RunRecord,
  {top, path}: WorkState,
  description: string,
): Promise<Skip | undefined> {
  const run = lastInWorktree(store, seen)
  const reason = await whyKeep(run)
  if (reason) return {description, reason}
  await new Worktree(await Repository.open(top), path).remove()
  for (const other of runsInWorktree(store, run)) store.apply(other, {type: 'worktree-removed'})
  return undefined
}

/** Worktrees that no run of this project names. Only a killed comparison's is surely nobody's work. */
function strays(top: string, known: Set<string>): Finding[] {
  const folder = worktreesFolder(top)
  return namesIn(folder)
    .filter((name) => !known.has(name))
    .map((name): Finding => {
      const path = join(realpathSync(folder), name)
      const description = `worktree ${path}`
      if (!name.startsWith(THROWAWAY_PREFIX))
        return {description, reason: 'no run here names it; "git worktree remove" deletes it'}
      if (processTable.find(Number.parseInt(name.slice(THROWAWAY_PREFIX.length), 10)))
        return {description, reason: 'it is in use'}
      return {
        description,
        needsConsent: true,
        remove: async () => void (await new Worktree(await Repository.open(top), path).remove()),
      }
    })
}
