import {dirname, join, relative} from 'node:path'
import {isInside} from '../base/paths.js'
import {plural} from '../base/text.js'
import {type CheckResult, verdict} from './check-result.js'
import {changedSince} from './files.js'
import {matcherFor} from './globs.js'
import {findUpwards, PLAN_FILE} from './place.js'
import {inCheckout, type VerifyRequest} from './request.js'

const SCOPE_CHECK = 'Scope Check'

export async function checkScope(request: VerifyRequest): Promise<CheckResult> {
  const {agent, workspace, root, config, scope} = request
  if (scope?.length) return compareWithScope(request, workspace, scope)

  // The checkout's plan, so that an agent in a worktree cannot widen its own scope.
  const [path] = findUpwards({workspace: inCheckout(request, workspace), root: config.root}, PLAN_FILE)
  if (!path) return verdict(SCOPE_CHECK, 'skip', `There is no ${PLAN_FILE} to give a scope.`)
  const {readPlan} = await import('./plan.js')
  const plan = readPlan(path)
  const planFolder = join(root, relative(config.root, dirname(dirname(path))))
  if (plan.unreadable) {
    const problem = {...plan.unreadable, file: relative(workspace, join(planFolder, PLAN_FILE))}
    return verdict(SCOPE_CHECK, 'fail', `The scope in ${PLAN_FILE} cannot be read.`, [problem])
  }
  const globs = plan.tasks.filter((task) => task.agent === agent.toLowerCase()).flatMap((task) => task.scope)
  if (globs.length === 0) return verdict(SCOPE_CHECK, 'skip', `${PLAN_FILE} gives ${agent} no scope.`)
  return compareWithScope(request, planFolder, globs)
}

async function compareWithScope(request: VerifyRequest, base: string, globs: string[]): Promise<CheckResult> {
  const {workspace, root, changedFiles} = request
  // git cannot tell who changed a file, and a plan that is not committed yet is no fault of those who follow it.
  const changed =
    changedFiles ??
    (await changedSince(isInside(workspace, root) ? root : workspace, request.base))?.filter(
      (path) => path !== join(base, PLAN_FILE),
    )
  if (!changed) return verdict(SCOPE_CHECK, 'skip', 'Outside git, the changed files are not known.')
  if (changed.length === 0) return verdict(SCOPE_CHECK, 'skip', 'No file has changed.')

  const isInScope = await matcherFor(base, globs)
  const scope = [...new Set(globs)].join(', ')
  const problems = changed
    .filter((path) => !isInScope(path))
    .map((path) => ({file: relative(workspace, path), line: null, message: 'Changed outside the scope'}))
  return problems.length > 0
    ? verdict(SCOPE_CHECK, 'fail', `${plural(problems.length, 'file')} changed outside ${scope}.`, problems)
    : verdict(SCOPE_CHECK, 'pass', `${plural(changed.length, 'file')} changed, within ${scope}.`)
}
