import {join, relative} from 'node:path'
import {slugOf} from '../base/slug.js'
import {compare, judgeByNew} from './compare.js'
import {changedSince, listFiles} from './files.js'
import {matcherFor} from './globs.js'
import {type Outcome, type Repeatable, verdict} from './outcome.js'
import {present} from './present.js'
import {type Profile, profileOf} from './profile.js'
import type {Check, VerifyReport} from './report.js'
import type {VerifyRequest} from './request.js'
import {scanFiles} from './scan.js'
import {checkScope} from './scope.js'

export type {VerifyRequest}

export async function verifyWorkspace(request: VerifyRequest): Promise<VerifyReport> {
  if (request.onlyScope) return reportOf(request, [present(await checkScope(request), new Set())])
  const profile = profileOf(request.agent, request.config)
  // Files are read before any command runs, since a command may leave files behind.
  const [scope, files] = await Promise.all([checkScope(request), filesToScan(request)])
  const {scans, secrets} = await scan(request, profile, files)
  const deliverables = await checkDeliverables(request, profile)
  const commands: Repeatable[] = []

  const orOff = (outcome: Outcome): Outcome =>
    isOff(profile, outcome.name) ? verdict(outcome.name, 'skip', 'Turned off in the config.') : outcome
  const repeatable = [...scans, ...commands].map((check) => ({...check, outcome: orOff(check.outcome)}))
  const outcomes = [orOff(scope), ...(await withoutOldFailures(request, repeatable)), ...deliverables.map(orOff)]
  return reportOf(
    request,
    outcomes.map((outcome) => present(outcome, secrets)),
  )
}

function isOff({configured}: Profile, name: string): boolean {
  return configured.get(slugOf(name)) === false
}

async function filesToScan({workspace, root, config}: VerifyRequest): Promise<string[]> {
  const files = await listFiles(workspace)
  const globs = config.settings.values.verify?.ignore
  if (!globs) return files
  const isIgnored = await matcherFor(root, globs)
  return files.filter((file) => !isIgnored(join(workspace, file)))
}

async function scan(
  request: VerifyRequest,
  {scanners}: Profile,
  files: string[],
): Promise<{scans: Repeatable[]; secrets: Set<string>}> {
  const {workspace, root, base, atBaseline} = request
  const {outcomes, secrets} = scanFiles(workspace, files, scanners)
  const changed = atBaseline && (request.changedFiles ?? (base ? await changedSince(root, base) : undefined))
  const touched = changed && new Set(changed.map((path) => relative(workspace, path)))
  const scans = scanners.map((scanner, index): Repeatable => {
    const check: Repeatable = {
      ...scanner,
      outcome: outcomes[index] as Outcome,
      repeat: async (place) =>
        scanFiles(place.workspace, await listFiles(place.workspace), [scanner]).outcomes[0] as Outcome,
    }
    // What lies in untouched files is old, and it takes no second checkout to know that.
    const isAllOld = touched && check.outcome.problems.every(({file, line}) => line && !touched.has(file as string))
    return isAllOld ? {...check, outcome: judgeByNew(check, [])} : check
  })
  return {scans, secrets}
}

async function checkDeliverables(request: VerifyRequest, {type}: Profile): Promise<Outcome[]> {
  if (type !== 'qa' && type !== 'pm') return []
  const {checkPlan, checkReport} = await import('./deliverables.js')
  return [type === 'qa' ? checkReport(request) : checkPlan(request)]
}

async function withoutOldFailures(request: VerifyRequest, checks: Repeatable[]): Promise<Outcome[]> {
  const outcomes = checks.map(({outcome}) => outcome)
  if (!request.atBaseline || outcomes.every(({status}) => status !== 'fail')) return outcomes
  return request.atBaseline(async (place) => {
    const judged: Outcome[] = []
    for (const check of checks) {
      const versions = {before: place.workspace, now: request.workspace}
      judged.push(check.outcome.status === 'fail' ? compare(check, await check.repeat(place), versions) : check.outcome)
    }
    return judged
  })
}

function reportOf({agent, workspace}: VerifyRequest, checks: Check[]): VerifyReport {
  const count = (status: Check['status']): number => checks.filter((check) => check.status === status).length
  const summary = {passed: count('pass'), failed: count('fail'), warned: count('warn')}
  return {ok: summary.failed === 0, agent, workspace, checks, summary}
}
