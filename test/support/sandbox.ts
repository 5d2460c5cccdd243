import {execFileSync, spawn} from 'node:child_process'
import fs from 'node:fs'
import {tmpdir} from 'node:os'
import {dirname, join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import {findProgram} from '../../src/lib/process/find-program.js'
import {processTable} from '../../src/lib/process/table.js'

export const CHECKOUT = join(import.meta.dirname, '../..')
export const OMA = join(CHECKOUT, 'bin/run.js')
export const VENDOR_CONFIG = '.agents/skills/oma-orchestrator/config/cli-config.yaml'
const SYSTEM_TOOLS = ['git', 'sh', 'cat', 'head', 'sleep']

/** A project with its own home, temp folder and PATH, so that no agent CLI of the machine can be reached. */
export class Sandbox {
  base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'oma-test-')))
  root = join(this.base, 'project')
  home = join(this.base, 'home')
  tmp = join(this.base, 'tmp')
  bin = join(this.base, 'bin')
  notes = join(this.base, 'notes')
  env = {PATH: this.bin, HOME: this.home, TMPDIR: this.tmp, GIT_CONFIG_NOSYSTEM: '1'}
  started = []

  constructor() {
    for (const folder of [this.root, this.home, this.tmp, this.bin, this.notes]) fs.mkdirSync(folder)
    fs.symlinkSync(process.execPath, join(this.bin, 'node'))
    fs.symlinkSync(OMA, join(this.bin, 'oma'))
    for (const tool of SYSTEM_TOOLS) fs.symlinkSync(findProgram(tool, '/'), join(this.bin, tool))
  }

  path = (...parts) => join(this.root, ...parts)
  exists = (file) => fs.existsSync(this.path(file))
  read = (file) => fs.readFileSync(this.path(file), 'utf8')

  write(files) {
    for (const [file, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(file)), {recursive: true})
      fs.writeFileSync(this.path(file), content)
    }
  }

  git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: this.root,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    })

  commitAll() {
    this.git('init', '-q')
    this.git('add', '-A')
    this.git('commit', '-qm', 'Start', '--allow-empty')
  }

  /** Installs a stand-in. `script` is the body of an async function that has the names of stand-in.cjs in scope. */
  vendor(name, script) {
    const names = 'args, stdin, cwd, env, fs, sleep, write, lines, print, replay, answer, hang, until, child'
    const support = JSON.stringify(join(import.meta.dirname, 'stand-in.cjs'))
    const source = `#!${process.execPath}\nrequire(${support}).run(${JSON.stringify(this.notes)}, async ({${names}}) => {\n${script}\n})\n`
    fs.writeFileSync(join(this.bin, name), source, {mode: 0o755})
  }

  /** Lets a stand-in's `until(name)` go on. */
  release = (name) => fs.writeFileSync(join(this.notes, name), '')

  noted(file) {
    const path = join(this.notes, file)
    return fs.existsSync(path)
      ? fs
          .readFileSync(path, 'utf8')
          .split('\n')
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : []
  }

  calls = () => this.noted('calls')
  /** The stand-ins and their children that are still alive. */
  survivors = () => [...this.calls().map(({pid}) => pid), ...this.noted('children')].filter(isAlive)

  start(program, args, {cwd = '.', env = {}, stdin = '', detached = false, uid = undefined} = {}) {
    const child = spawn(program, args, {cwd: this.path(cwd), env: {...this.env, ...env}, detached, uid, gid: uid})
    this.started.push(child)
    child.stdin.on('error', () => {})
    if (stdin !== null) child.stdin.end(stdin)
    const output = {stdout: [], stderr: []}
    for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => output[name].push(chunk))
    const result = new Promise((resolve) => {
      child.on('close', (code) =>
        resolve({
          code,
          stdout: Buffer.concat(output.stdout).toString(),
          stderr: Buffer.concat(output.stderr).toString(),
        }),
      )
    })
    return Object.assign(result, {child, soFar: () => Buffer.concat([...output.stdout, ...output.stderr]).toString()})
  }

  oma = (args, options?) => this.start(process.execPath, [OMA, ...args], options)
  shell = (script, options?) => this.start('/bin/sh', ['-c', script], options)

  /** The JSON document, with the exit code as `exit`. */
  async json([command, ...args], options?) {
    const {code, stdout, stderr} = await this.oma([command, '--json', ...args], options)
    if (!stdout) throw new Error(`No JSON; stderr: ${stderr}`)
    return {...JSON.parse(stdout), exit: code}
  }

  spawn = (...args) => this.json(['agent:spawn', 'backend', 'Do it', 's', ...args])

  async remove() {
    for (const child of this.started) child.kill('SIGKILL')
    for (const pid of this.survivors()) process.kill(pid, 'SIGKILL')
    await fs.promises.rm(this.base, {recursive: true, force: true, maxRetries: 10})
  }
}

export function isAlive(pid) {
  return processTable.find(pid)?.zombie === false
}

/** Waits until `probe` gives something truthy, and returns that. */
export async function eventually(probe, limitMs = 20_000) {
  for (const deadline = Date.now() + limitMs; Date.now() < deadline; await sleep(25)) {
    const value = await probe()
    if (value) return value
  }
  throw new Error(`Still false after ${limitMs} ms: ${probe}`)
}

/** The sandbox of the test that is running. */
export let box: Sandbox

export function useSandbox() {
  beforeEach(() => {
    box = new Sandbox()
  })
  afterEach(() => box.remove())
}

export function agentFile(name, header = '', body = `You are ${name}.`) {
  return `---\nname: ${name}\n${header.includes('description:') ? '' : `description: The ${name}\n`}${header && `${header}\n`}---\n${body}\n`
}
