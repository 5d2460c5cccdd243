import fs from 'node:fs'
import {join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import {expect} from 'chai'
import {findProgram} from '../../src/lib/process/find-program.js'
import {isAlive, kill, processesOf} from '../support/own-processes.cjs'
import {Sandbox} from '../support/sandbox.js'
import {
  actionsOf,
  buildProject,
  DIARY,
  ownChanges,
  planOf,
  SHARED,
  startingFiles,
  textOf,
  usersLine,
} from './scenario.js'

export const SESSION = 's'
const TOOLS = ['grep', 'mkdir', 'mv', 'rm', 'sed', 'setsid'].map((name) => [name, findProgram(name, '/')])
const SCRIPTS = Object.entries({claude: 'stand-in.sh', 'pause-if-asked': 'pause-if-asked.sh'})
const NOT_THE_USERS = ['.git', '.agents', '.serena']
const POLL_MS = 5

/** A sandbox set up for a scenario. It looks at the project as a user would, and never through oma's code. */
export class Stage extends Sandbox {
  scenario
  /** What the checkout would hold if no task had landed. */
  private usersFiles
  private isClosed = false

  /** `template` is a project that was built for the same scenario. */
  constructor(scenario, template?) {
    super()
    this.scenario = scenario
    this.usersFiles = startingFiles(scenario)
    if (template) fs.cpSync(template, this.root, {recursive: true})
    else buildProject(this, scenario)
    for (const [name, program] of TOOLS) fs.symlinkSync(program, join(this.bin, name))
    for (const [name, script] of SCRIPTS) fs.symlinkSync(join(import.meta.dirname, script), join(this.bin, name))
    for (const task of scenario.tasks) fs.writeFileSync(this.note(`actions-${task.id}`), actionsOf(scenario, task))
    fs.writeFileSync(this.note('plan.yaml'), JSON.stringify(planOf(scenario)))
    if (scenario.savesWhileAgentWorks) fs.writeFileSync(this.note('unsaved'), textOf(scenario, usersLine(2)))
  }

  note = (name) => join(this.notes, name)
  processes = () => processesOf(this.home)
  list = () => this.json(['run:list', SESSION])

  planCommand() {
    const flags = ['--session', SESSION, '--isolation', 'worktree', ...(this.scenario.isHeld ? ['--no-merge'] : [])]
    return ['agent:parallel', this.note('plan.yaml'), ...flags]
  }

  /** `afresh` or `resumed`, for each time that the task's agent was started. */
  launchesOf({id}) {
    return this.noted('launches').flatMap((line) => (line.startsWith(`${id} `) ? line.split(' ')[1] : []))
  }

  /** Overwrites the first line in place, so that the save cannot itself undo a landing in the same file. */
  saveAsUser(path, version) {
    const line = usersLine(version)
    try {
      fs.writeFileSync(this.path(path), line, {flag: 'r+'})
    } catch (error) {
      if (error.code === 'ENOENT') return
      throw error
    }
    this.usersFiles[path] = line + this.usersFiles[path].slice(line.length)
  }

  filesWithoutTasks() {
    const wasSaved = this.scenario.savesWhileAgentWorks && !fs.existsSync(this.note('unsaved'))
    return {...this.usersFiles, ...(wasSaved && {[DIARY]: textOf(this.scenario, usersLine(2))})}
  }

  checkoutFiles(folder = '') {
    const entries = fs.readdirSync(this.path(folder), {withFileTypes: true})
    const parts = entries.map((entry) => {
      const path = join(folder, entry.name)
      if (NOT_THE_USERS.includes(path)) return {}
      return entry.isDirectory() ? this.checkoutFiles(path) : {[path]: this.read(path)}
    })
    return Object.assign({}, ...parts)
  }

  /** `all`, `none` or `part` of the task's changes. `read` gives a file's text, or undefined. */
  shareLanded(task, read = (path) => readIfPresent(this.path(path))) {
    const states = ownChanges(this.scenario, task).map(({path, before, after}) => {
      const text = read(path)
      return text === after ? 'all' : text === before ? 'none' : 'part'
    })
    if (task.editsShared) states.push(read(SHARED)?.includes(`line of ${task.id}`) ? 'all' : 'none')
    return new Set(states).size === 1 ? states[0] : 'part'
  }

  /** The records as they lie on disk, which no command would show without first putting them right. */
  storedRuns() {
    const folder = this.path('.agents/results', SESSION)
    const names = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith('.run.json')) : []
    return names.flatMap((name) => {
      try {
        return JSON.parse(fs.readFileSync(join(folder, name), 'utf8'))
      } catch {
        return []
      }
    })
  }

  /** Without blocking the other rounds, and without refreshing the index. */
  async askGit(...args) {
    const {code, stdout, stderr} = await this.start('git', ['--no-optional-locks', ...args])
    expect(code, `the user's git ${args[0]} works: ${stderr}`).to.equal(0)
    return stdout
  }

  async waitUntil(probe) {
    while (!this.isClosed && !probe()) await sleep(POLL_MS)
  }

  /** Watches the pids that it has found, which is far cheaper than listing all processes again and again. */
  async waitForExitOf(role) {
    const find = () => this.processes().filter((found) => found.role === role)
    for (let left = find(); left.length > 0 && !this.isClosed; left = find())
      await this.waitUntil(() => !left.some(({pid}) => isAlive(pid)))
  }

  /** Ends the processes and leaves the files. */
  close() {
    this.isClosed = true
    kill(this.home, 'everything')
  }
}

export function readIfPresent(path) {
  try {
    return fs.readFileSync(path, 'utf8')
  } catch {
    return undefined
  }
}
