import {OmaError} from '../base/errors.js'
import {memoize} from '../base/memoize.js'
import {displayPath} from '../base/paths.js'
import {git, tryGit} from '../git/git.js'
import {findGitTop} from '../project/root.js'
import {topologicalOrder} from '../tasks/graph.js'
import {collidingWriters} from './colliding-writers.js'
import type {PlannedTask} from './plan.js'

/** The first with a merge that needs no working tree. */
const MIN_GIT = {major: 2, minor: 38}

/** Sets `isolated` on the tasks that get a worktree, and refuses a task that needs one and cannot have it. */
export async function decideIsolation(
  tasks: PlannedTask[],
  concurrency: number,
  placeOf: (position: number) => string | undefined,
): Promise<void> {
  const needs = tasks.map((task) => task.needs)
  const colliding = concurrency > 1 && tasks.length > 1 ? collidingWriters(tasks, needs) : new Set<number>()
  const obstacleIn = memoize(findObstacle)
  for (const position of topologicalOrder(needs)) {
    const task = tasks[position] as PlannedTask
    const {isolation, merge} = task.settings
    // Without a merge, the checkout must stay untouched, and only a worktree has the changes of the tasks before.
    const mustStayApart =
      !merge &&
      (task.access !== 'read-only' ||
        task.needsEarlier.length > 0 ||
        task.needs.some((needed) => tasks[needed]?.isolated))
    const mustTravel = task.work !== null || task.settings.executor !== null
    const isRequired = isolation === 'worktree' || mustStayApart || mustTravel
    if (!isRequired && (isolation === 'none' || !colliding.has(position))) continue
    const obstacle = isolation === 'none' && !mustTravel ? 'its isolation is "none"' : await obstacleIn(task.workspace)
    task.isolated = obstacle === undefined
    if (obstacle && isRequired) {
      const error = new OmaError(
        'unsupported',
        `The task needs a worktree, but ${obstacle}.`,
        'Run it without --no-merge and --executor, and with --isolation auto or none.',
      )
      throw error.at(placeOf(position))
    }
  }
  if (tasks.some(({isolated}) => isolated)) await refuseOldGit()
}

async function findObstacle(workspace: string): Promise<string | undefined> {
  const top = findGitTop(workspace)
  if (!top) return `${displayPath(workspace)} is not in a git repository`
  const isIgnored = top !== workspace && (await tryGit(top, ['check-ignore', '--quiet', '--', workspace])) !== undefined
  return isIgnored ? `git ignores ${displayPath(workspace)}` : undefined
}

async function refuseOldGit(): Promise<void> {
  const version = await git('/', ['version']).catch(() => 'not installed')
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? []
  if (major > MIN_GIT.major || (major === MIN_GIT.major && minor >= MIN_GIT.minor)) return
  const message = `Worktrees need git ${MIN_GIT.major}.${MIN_GIT.minor} or later (here: ${version}).`
  throw new OmaError(
    'unsupported',
    message,
    'Upgrade git, run the tasks in turn with -j 1, or share the folder with --isolation none.',
  )
}
