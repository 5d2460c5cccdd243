// Loaded before oma. A step is a call that changes the disk or starts a process. KILL_AT_STEP is JSON:
//   step      oma dies just before this one. Without it, the steps are only counted.
//   victims   `oma`, or `everything` of the sandbox
//   after     paths; counting begins once one of them has changed
//   report    the file that is told the fatal step, or the count at a normal exit
const childProcess = require('node:child_process')
const fs = require('node:fs')
const {kill} = require('./own-processes.cjs')

const CHANGES = `appendFile chmod copyFile cp fchmod fdatasync fsync ftruncate link mkdir mkdtemp open rename rm rmdir
  symlink truncate unlink utimes write writeFile writev`.split(/\s+/)
const HANDLE_CHANGES = ['appendFile', 'chmod', 'datasync', 'sync', 'truncate', 'write', 'writeFile', 'writev']
const WRITING = fs.constants.O_WRONLY | fs.constants.O_RDWR | fs.constants.O_CREAT

const linkStat = (path) => {
  try {
    return fs.lstatSync(path, {throwIfNoEntry: false})
  } catch {
    return undefined
  }
}

function changesNothing(name, [target, flags]) {
  if (name === 'open') return typeof flags === 'number' ? !(flags & WRITING) : !/^[wa]|^rs?\+/.test(flags)
  if (name === 'mkdir') return linkStat(target) !== undefined
  if (['rm', 'rmdir', 'unlink'].includes(name)) return linkStat(target) === undefined
  return target === 1 || target === 2
}

function install({step: fatalStep, victims, after = [], report}) {
  const stamp = () => after.map((path) => linkStat(path)?.ctimeMs).join()
  const firstStamp = stamp()
  let isCounting = after.length === 0
  let steps = 0
  let isInsideStep = false

  function step(description, beforeDying) {
    isCounting ||= stamp() !== firstStamp
    if (!isCounting || ++steps !== fatalStep) return
    beforeDying?.()
    fs.writeFileSync(report, JSON.stringify({killedAt: description}))
    if (victims === 'everything') kill(process.env.HOME, victims)
    process.kill(process.pid, 'SIGKILL')
  }

  /** Node builds some of these calls from others, which are then no steps of their own. */
  function precede(owner, method, takeSteps) {
    const original = owner[method]
    if (!original) return
    owner[method] = function (...args) {
      if (isInsideStep) return original.apply(this, args)
      isInsideStep = true
      try {
        takeSteps(args)
        return original.apply(this, args)
      } finally {
        isInsideStep = false
      }
    }
  }

  const diskSteps = (name) => (args) => {
    if (changesNothing(name, args)) return
    const [target, content, options] = args
    step(`${name} ${target}`)
    // The system empties a file and fills it in two calls, and a kill can fall between them.
    if (name === 'writeFile' && typeof target === 'string' && content.length > 0) {
      step(`filling ${target}`, () => {
        try {
          fs.writeFileSync(target, '', typeof options === 'object' ? options : undefined)
        } catch {
          // oma's own call would have failed as well.
        }
      })
    }
  }

  const {open} = fs.promises
  fs.promises.open = async (path, ...rest) => {
    const handle = await open(path, ...rest)
    for (const name of HANDLE_CHANGES) precede(handle, name, () => step(`${name} ${path}`))
    return handle
  }
  for (const name of CHANGES) {
    precede(fs, name, diskSteps(name))
    precede(fs, `${name}Sync`, diskSteps(name))
    precede(fs.promises, name, diskSteps(name))
  }
  precede(childProcess.ChildProcess.prototype, 'spawn', ([{args}]) => step(`spawn ${args.join(' ')}`))
  for (const name of ['spawnSync', 'execSync', 'execFileSync'])
    precede(childProcess, name, ([program]) => step(`spawn ${program}`))
  require('node:module').syncBuiltinESMExports()

  process.on('exit', () => {
    isInsideStep = true
    if (fatalStep === undefined) fs.writeFileSync(report, JSON.stringify({steps}))
  })
}

// The reaper inherits the options too. A background supervisor is an oma, and counts its own steps.
if (process.argv[1]?.endsWith('run.js')) install(JSON.parse(process.env.KILL_AT_STEP))
