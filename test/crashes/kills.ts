// Runs an oma command and kills it. A kill has `victims` (`oma` or `everything`) and an `aim`:
//   step          just before step number `step`
//   landing-step  the same, counted from the first change that the landing of `task` makes
//   landing       from outside, as soon as the system reports that change
//   agent, check  while that of `task` is at work
//   time          `ms` after the start
import fs from 'node:fs'
import {dirname, join} from 'node:path'
import {kill as killProcesses} from '../support/own-processes.cjs'
import {ownChanges, SHARED} from './scenario.js'
import {readIfPresent, type Stage} from './stage.js'

const PRELOAD = join(import.meta.dirname, '../support/kill-at-step.cjs')

/**
 * Returns once no oma is left. `killedAt` is undefined when the command ended first. A `step` aim without a number
 * kills nothing, and gives the count as `steps`.
 */
export async function runAndKill(stage: Stage, command, kill) {
  const report = stage.note('kill-report')
  fs.rmSync(report, {force: true})
  const strike = () => {
    if (killProcesses(stage.home, kill.victims)) fs.writeFileSync(report, JSON.stringify({killedAt: kill.aim}))
  }
  const disarm = FROM_OUTSIDE[kill.aim]?.(stage, kill, strike)
  try {
    const output = await stage.oma([...command, '--json'], {env: disarm ? {} : preloadEnv(stage, kill, report)})
    await stage.waitForExitOf('oma')
    return {...output, ...JSON.parse(readIfPresent(report) || '{}')}
  } finally {
    disarm?.()
  }
}

function landingPaths(stage: Stage, task) {
  const own = ownChanges(stage.scenario, task).map(({path}) => path)
  return [...own, ...(task.editsShared ? [SHARED] : [])].map((path) => stage.path(path))
}

function preloadEnv(stage: Stage, {aim, step, victims, task}, report) {
  const after = aim === 'landing-step' ? landingPaths(stage, stage.scenario.tasks[task]) : []
  return {
    NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)}`,
    KILL_AT_STEP: JSON.stringify({step, victims, after, report}),
  }
}

function onChange(folders, react) {
  const watchers = folders.map((folder) => fs.watch(folder, (_, name) => react(name)))
  return () => {
    for (const watcher of watchers) watcher.close()
  }
}

function whenPaused(stage: Stage, {aim, task}, strike) {
  const request = stage.note(`pause-${aim}-${stage.scenario.tasks[task].id}`)
  fs.writeFileSync(request, '')
  const stopWatching = onChange([stage.notes], (name) => {
    if (name !== 'paused') return
    stopWatching()
    strike()
  })
  return () => {
    stopWatching()
    for (const file of [request, stage.note('paused')]) fs.rmSync(file, {force: true})
  }
}

/** Each arranges for `strike` to be called, and returns how to call that off. */
const FROM_OUTSIDE = {
  agent: whenPaused,
  check: whenPaused,
  time(_stage, {ms}, strike) {
    const timer = setTimeout(strike, ms)
    return () => clearTimeout(timer)
  },
  landing(stage: Stage, {task}, strike) {
    const folders = new Set(landingPaths(stage, stage.scenario.tasks[task]).map(dirname))
    const stopWatching = onChange([...folders].filter(fs.existsSync), () => {
      stopWatching()
      strike()
    })
    return stopWatching
  },
}
