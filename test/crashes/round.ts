// One round: start a plan, kill oma, judge what is left, finish the plan and judge again.
import fs from 'node:fs'
import {expect} from 'chai'
import {
  expectFinishedPlan,
  expectNoteOnFinishedLandings,
  expectNoWorkRepeated,
  expectSoundState,
  gitStateOf,
  runsOf,
} from './invariants.js'
import {runAndKill} from './kills.js'
import {mustComplete} from './scenario.js'
import {SESSION, Stage} from './stage.js'

/** Only so that a command which hangs fails its round, and not the whole campaign. */
const PATIENCE_MS = 50_000
const RESUME = ['run:resume', SESSION]
const REFUSED = 2

/**
 * A script has:
 *   scenario, template  as for `Stage`
 *   kill                of the plan, or of `run:merge` when the work is held
 *   recoveryKill        of the command that follows the kill
 *   resumeKill          of the first resume
 *   saves               `{path, ms}` for each file that the user saves meanwhile
 *   resumesTwice        two resumes at once finish the plan
 *   checksObjects       `git fsck` runs too
 * The result has `kills` and `recoveries`, and for a dirty round the `fault` and the `folder`, which is kept.
 */
export async function playRound(script) {
  const round = new Round(script)
  const {stage, kills, recoveries} = round
  let timer
  const overdue = new Promise((_, reject) => {
    timer = setTimeout(() => {
      const left = stage.processes().map(({command}) => command)
      reject(new Error(`every command ends: ${left.join('; ')}`))
    }, PATIENCE_MS)
  })
  const error = await Promise.race([round.play(), overdue]).catch((thrown) => thrown)
  clearTimeout(timer)
  stage.close()
  if (!error) {
    await stage.remove()
    return {kills, recoveries}
  }
  const {message, actual, expected} = error
  fs.writeFileSync(stage.note('fault.json'), JSON.stringify({message, actual, expected, kills, script}, null, 2))
  return {kills, recoveries, fault: message, folder: stage.base}
}

/** Every assertion's label names its rule, and gives the particulars after a colon. */
export const ruleOf = (fault) => fault.split(':')[0]

class Round {
  stage: Stage
  kills = []
  recoveries = []
  private script
  private gitAtStart
  private sightings = []

  constructor(script) {
    this.script = script
    this.stage = new Stage(script.scenario, script.template)
  }

  async play() {
    const {stage, script} = this
    this.gitAtStart = await gitStateOf(stage)
    if (stage.scenario.isHeld) await stage.oma(stage.planCommand())

    const atKill = await this.whileUserSaves(() => this.kill(this.firstCommand(), script.kill))
    if (script.recoveryKill) await this.kill(['run:list', SESSION], script.recoveryKill)
    let state = await this.recover(atKill)
    if (script.resumeKill && this.isOpen(state))
      state = await this.recover(await this.kill(this.nextCommand(state), script.resumeKill))
    if (this.isOpen(state)) state = await this.finish(state)

    expectFinishedPlan(stage, state)
    for (const sighting of this.sightings) expectNoWorkRepeated(stage, sighting)
    if (script.checksObjects) await stage.askGit('fsck', '--connectivity-only')
  }

  private firstCommand() {
    const {isHeld, isDetached, tasks} = this.stage.scenario
    if (isHeld) return ['run:merge', `${SESSION}/${tasks[0].id}`]
    return [...this.stage.planCommand(), ...(isDetached ? ['--no-wait'] : [])]
  }

  private nextCommand({runs}) {
    if (runs.length === 0) return this.stage.planCommand()
    return this.stage.scenario.isHeld ? this.firstCommand() : RESUME
  }

  /** A resume of a run that has completed would go on with its conversation. */
  private isOpen({landed}) {
    return landed.length < this.stage.scenario.tasks.length
  }

  private async whileUserSaves(work) {
    const {saves = []} = this.script
    const timers = saves.map(({path, ms}, index) => setTimeout(() => this.stage.saveAsUser(path, index + 3), ms))
    return work().finally(() => timers.forEach(clearTimeout))
  }

  /** Returns each task as the kill left it. */
  private async kill(command, kill) {
    const {stage} = this
    const {killedAt, steps} = await runAndKill(stage, command, kill)
    const stored = stage.storedRuns()
    const sightings = stage.scenario.tasks.map((task) => ({
      task,
      stored: runsOf(task, stored).at(-1),
      share: stage.shareLanded(task),
      launches: stage.launchesOf(task).length,
    }))
    this.kills.push({...kill, command: command[0], killedAt, steps, place: killedAt ? placeOf(sightings) : 'too late'})
    this.sightings.push(...sightings)
    return sightings
  }

  private async recover(sightings) {
    const state = await expectSoundState(this.stage, this.gitAtStart)
    expectNoteOnFinishedLandings(sightings, state)
    this.recoveries.push(recoveryOf(sightings, state))
    return state
  }

  private async finish(before) {
    const {stage} = this
    const {tasks} = stage.scenario
    const command = this.nextCommand(before)
    const commands = this.script.resumesTwice && command === RESUME ? [command, command] : [command]
    const launches = tasks.map((task) => stage.launchesOf(task).length)
    const replies = await Promise.all(commands.map((args) => stage.json(args)))

    const accepted = replies.filter(({exit}) => exit !== REFUSED)
    expect(accepted, `the plan can be taken up again: ${replies[0].error}`).not.to.eql([])
    for (const {error} of accepted) expect(error, `going on gives no error: ${error}`).to.equal(undefined)
    for (const [index, task] of tasks.entries()) {
      if (!mustComplete(stage.scenario, task)) continue
      const added = stage.launchesOf(task).length - launches[index]
      expect(added, `finishing launches an agent at most once: ${task.id}`).to.be.at.most(1)
    }
    return expectSoundState(stage, this.gitAtStart)
  }
}

const isUnderWay = ({stored}) => stored?.status === 'running'

/** The furthest that a task had come, of those that were under way. */
function placeOf(sightings) {
  if (sightings.some(({share}) => share === 'part')) return 'with part of a landing written'
  if (sightings.some(({stored}) => !stored)) return 'before the plan was recorded'
  const phases = sightings.filter(isUnderWay).map(({stored}) => stored.phase)
  const phase = ['landing', 'checking', 'waiting', 'working', 'preparing'].find((name) => phases.includes(name))
  return phase ?? (phases.length > 0 ? 'running' : 'with no task under way')
}

function recoveryOf(sightings, {runs, landed}) {
  if (runs.length === 0) return 'found no plan'
  const cutOff = sightings.find(({share, stored}) => share === 'part' || stored?.phase === 'landing')
  if (cutOff && landed.includes(cutOff.task)) return 'finished a landing'
  if (cutOff) return cutOff.share === 'none' ? 'dropped a landing that had not begun' : 'undid a landing'
  return runs.some(({status}) => status === 'crashed') ? 'reported a crash' : 'had nothing to do'
}
