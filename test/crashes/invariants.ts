// What must hold after any kill and one more oma command, and what must hold once the plan has been finished.
import {join} from 'node:path'
import {expect} from 'chai'
import {CONTESTED, mustComplete, ownChanges, SHARED, sharedText, textOf} from './scenario.js'
import {readIfPresent, type Stage} from './stage.js'

const RESULT_FILE = /^\.serena\/memories\/result-[\w-]+\.md$/
const OMA_BRANCH = /^refs\/heads\/oma[/-]/

const linesOf = (text) => text.split('\n').filter(Boolean)
const summaryOf = ({id, status, reason, message}) => `${id} is ${status}, ${reason}, ${message}`

/** The task's first run and each that resumed it. The last speaks for the task. */
export function runsOf(task, runs) {
  const line = runs.filter((run) => run.task === task.id)
  for (const {id} of line) line.push(...runs.filter(({resumedFrom}) => resumedFrom === id))
  return line
}

export async function gitStateOf(stage: Stage) {
  const refs = linesOf(await stage.askGit('for-each-ref', '--format=%(refname) %(objectname)', 'refs/heads'))
  return {
    omaBranches: refs.filter((ref) => OMA_BRANCH.test(ref)).map((ref) => ref.split(' ')[0].replace('refs/heads/', '')),
    users: {
      index: await stage.askGit('ls-files', '--stage'),
      isIndexLocked: stage.exists('.git/index.lock'),
      head: stage.read('.git/HEAD'),
      branches: refs.filter((ref) => !OMA_BRANCH.test(ref)),
      stash: ['refs/stash', 'logs/refs/stash'].map((path) => readIfPresent(stage.path('.git', path))),
    },
  }
}

/** Runs the one next command and judges what it leaves. `runs` is empty when the plan was never recorded. */
export async function expectSoundState(stage: Stage, gitAtStart) {
  const listed = await stage.list()
  // A process has no command line while it exits.
  const survivors = stage.processes().filter(({role, command}) => role !== 'watcher' && command !== '')
  expect(
    survivors.map(({command}) => command),
    'nothing of the run is still running',
  ).to.eql([])
  const files = stage.checkoutFiles()
  await stage.waitForExitOf('watcher')

  const {runs = []} = listed
  const git = await gitStateOf(stage)
  expect(git.users, "the user's index, HEAD, branches and stash are intact").to.eql(gitAtStart.users)
  const landed = landedTasks(stage, files)
  expectExactFiles(stage, files, landed)
  await expectNoLitterInOwnFolders(stage)
  const worktrees = linesOf(await stage.askGit('worktree', 'list', '--porcelain'))
    .flatMap((line) => /^worktree (.*)/.exec(line)?.[1] ?? [])
    .filter((path) => path !== stage.root)

  if (listed.error) {
    expect(listed.code, `the runs can be listed: ${listed.error}`).to.equal('not_found')
    expect(stage.noted('launches'), 'no agent starts without a record').to.eql([])
  } else {
    expectTrueRecords(stage, runs, {landed, omaBranches: git.omaBranches})
    for (const task of stage.scenario.tasks)
      if (!landed.includes(task)) await expectWorkWithinReach(stage, task, runsOf(task, runs))
  }
  return {runs, landed, worktrees, omaBranches: git.omaBranches}
}

function landedTasks(stage: Stage, files) {
  return stage.scenario.tasks.filter((task) => {
    const share = stage.shareLanded(task, (path) => files[path])
    expect(share, `a task lands whole or not at all: ${task.id}`).not.to.equal('part')
    return share === 'all'
  })
}

/** Byte for byte, which also rules out conflict markers and a change that went in twice. */
function expectExactFiles(stage: Stage, files, landed) {
  const {scenario} = stage
  const expected = stage.filesWithoutTasks()
  expected[SHARED] = sharedText(scenario, expected[SHARED].split(/\r?\n/)[0], landed)
  for (const {path, after} of landed.flatMap((task) => ownChanges(scenario, task))) expected[path] = after
  const claims = landed.filter(({fate}) => fate === 'contest').map(({id}) => textOf(scenario, `won by ${id}`))
  if (claims.length > 0) expected[CONTESTED] = claims.includes(files[CONTESTED]) ? files[CONTESTED] : claims[0]

  expect(
    Object.keys(files).filter((path) => !(path in expected)),
    'no litter is in the checkout',
  ).to.eql([])
  for (const [path, text] of Object.entries(expected))
    expect(files[path], `a file holds the user's edits and the landed work, once: ${path}`).to.equal(text)
}

async function expectNoLitterInOwnFolders(stage: Stage) {
  const paths = linesOf(await stage.askGit('status', '--porcelain', '--untracked-files=all')).map((line) =>
    line.slice(3),
  )
  // A kill can leave the store's own ignore file empty, until the next plan starts.
  const isExpected = (path) => RESULT_FILE.test(path) || path === '.agents/results/.gitignore'
  const litter = paths.filter((path) => /^\.(agents|serena)\//.test(path) && !isExpected(path))
  expect(litter, "git status shows no litter in oma's folders").to.eql([])
}

function expectTrueRecords({scenario}: Stage, runs, {landed, omaBranches}) {
  expect(
    runs.filter(({resumedFrom}) => !resumedFrom).map(({task}) => task),
    'a plan is recorded whole or not at all',
  ).to.eql(scenario.tasks.map(({id}) => id))
  for (const run of runs) {
    expect(run.status, `no run is left unfinished: ${run.id}`).not.to.be.oneOf(['running', 'queued'])
    expect(run.message ?? '', `every record can be read: ${run.id}`).not.to.include('Cannot read')
    if (run.branch) expect(omaBranches, `a branch that a record names exists: ${run.id}`).to.include(run.branch)
    const resumes = runs.filter(({resumedFrom}) => resumedFrom === run.id)
    expect(resumes.length, `no run is resumed twice: ${run.id}`).to.be.at.most(1)
  }
  for (const task of scenario.tasks) {
    const line = runsOf(task, runs)
    const last = line.at(-1)
    const isLanded = landed.includes(task)
    for (const run of isLanded ? [last] : line)
      expect(run.merged === true, `merged tells whether the work is in the checkout: ${run.id}`).to.equal(isLanded)
    const isDone = isLanded || scenario.isHeld === true
    expect(last.status === 'completed', `completed goes with merged: ${summaryOf(last)}`).to.equal(isDone)
  }
}

async function expectWorkWithinReach(stage: Stage, task, line) {
  const written = new Set(
    stage.noted('done').flatMap((entry) => new RegExp(`^${task.id} (?:write|insert) (.+)`).exec(entry)?.[1] ?? []),
  )
  const wanted = (path) => ({[SHARED]: `line of ${task.id}`, [CONTESTED]: `won by ${task.id}`})[path] ?? `new ${path}`
  const isInWorktree = (path) =>
    line.some(({worktree}) => worktree && readIfPresent(join(worktree, path))?.includes(wanted(path)))
  const branch = line.findLast((run) => run.branch)?.branch
  for (const path of [...written].filter((path) => !isInWorktree(path))) {
    const onBranch = branch ? (await stage.start('git', ['show', `${branch}:${path}`])).stdout : ''
    expect(onBranch, `what an agent wrote is in its worktree or on its branch: ${path}`).to.include(wanted(path))
  }
}

/** A user who saw half a landing must be told why the rest has appeared. */
export function expectNoteOnFinishedLandings(sightings, {runs, landed}) {
  for (const {task, share} of sightings)
    if (share === 'part' && landed.includes(task))
      expect(runsOf(task, runs).at(-1).notes, `a landing that was finished has a note: ${task.id}`).not.to.eql([])
}

/** `sighting` is a task as a kill left it. */
export function expectNoWorkRepeated(stage: Stage, {task, stored, launches}) {
  // A failure or a conflict rightly goes back to the agent.
  if (!stored || !mustComplete(stage.scenario, task)) return
  const later = stage.launchesOf(task).slice(launches)
  if (stored.merged || stored.owner.hasAnswered || ['checking', 'landing'].includes(stored.phase))
    expect(later, `an agent that had finished is not launched again: ${task.id}`).to.eql([])
  else if (stored.phase === 'working' && stored.vendorSession)
    expect(later[0], `an agent that was cut off goes on in its conversation: ${task.id}`).to.equal('resumed')
}

export function expectFinishedPlan({scenario}: Stage, {runs, landed, worktrees, omaBranches}) {
  const unmerged = scenario.tasks.filter((task) => !landed.includes(task))
  const hasRival = landed.some(({fate}) => fate === 'contest')
  const reasons = {error: 'vendor_error', check: 'check', ...(hasRival && {contest: 'conflict'})}
  for (const task of unmerged) {
    const last = runsOf(task, runs).at(-1)
    expect(last, `the plan is recorded in the end: ${task.id}`).not.to.equal(undefined)
    const isBlocked = unmerged.some(({id}) => task.needs.includes(id))
    const reason = isBlocked ? 'dependency' : (reasons[task.fate] ?? 'no failure')
    expect(last.reason, `a task completes unless it is meant to fail: ${summaryOf(last)}`).to.equal(reason)
  }
  for (const {id, fate} of landed) expect(fate, `failed work never lands: ${id}`).not.to.be.oneOf(['error', 'check'])

  const held = unmerged.flatMap((task) => runsOf(task, runs))
  const strays = (all, key) => all.filter((name) => !held.some((run) => run[key] === name))
  expect(strays(worktrees, 'worktree'), 'only unmerged work keeps a worktree').to.eql([])
  expect(strays(omaBranches, 'branch'), 'only unmerged work keeps a branch').to.eql([])
}
