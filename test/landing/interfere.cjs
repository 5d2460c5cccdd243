// Loaded before oma. Notes its synchronous disk calls, and acts before the chosen one. See `interfere` in support.ts.
const fs = require('node:fs')
const path = require('node:path')

const READS = ['access', 'exists', 'lstat', 'stat', 'open', 'readFile', 'readlink', 'realpath']
const FILLS = ['writeFile', 'appendFile', 'write', 'writev', 'copyFile', 'cp', 'mkdir', 'mkdtemp', 'symlink']
const NAMES = ['rename', 'link']
const OTHER_CHANGES = ['unlink', 'rm', 'rmdir', 'chmod', 'truncate']
const WITH_TWO_PATHS = ['copyFile', 'cp', ...NAMES]
/** Bounded, so that a failing test leaves nothing for long. */
const FREEZE_MS = 60_000
const MEETING_MS = 3000

const pause = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms)

function install(plan) {
  let counted = 0
  let isFull = false
  // Node's own calls nest, and ours must not count.
  let isInside = false

  function describe(name, args) {
    const given = name === 'symlink' ? [args[1]] : args.slice(0, WITH_TWO_PATHS.includes(name) ? 2 : 1)
    const files = given
      .filter((file) => typeof file !== 'number')
      .map((file) => path.relative(plan.checkout, String(file)))
      .filter((file) => file && !/^(\.\.|\.git|\.agents|\.serena)(\/|$)/.test(file))
    const isIdle =
      (name === 'mkdir' && fs.existsSync(args[0])) ||
      (typeof args[0] === 'number' && (args[0] <= 2 || !fs.fstatSync(args[0]).isFile()))
    const needsSpace = !isIdle && [...FILLS, ...NAMES].includes(name)
    return {name, files, needsSpace, changes: needsSpace || OTHER_CHANGES.includes(name)}
  }

  const counts = ({files, ...call}) =>
    (!plan.only || call[plan.only]) &&
    (!plan.below || files.some((file) => file.startsWith(plan.below))) &&
    (!plan.after || fs.existsSync(plan.after))

  function noSpace(name, [file, , options]) {
    // A real write has emptied or made its file by the time that it fails.
    if (name === 'writeFile' && typeof file !== 'number') fs.writeFileSync(file, '', options)
    throw Object.assign(new Error(`ENOSPC: no space left on device, ${name}`), {code: 'ENOSPC', syscall: name})
  }

  const actions = {
    save() {
      for (const [name, textInEditor] of Object.entries(plan.buffers)) {
        const file = path.join(plan.checkout, name)
        const text = `USER\n${fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : textInEditor}`
        fs.mkdirSync(path.dirname(file), {recursive: true})
        fs.writeFileSync(plan.byRename ? `${file}~` : file, text)
        if (plan.byRename) fs.renameSync(`${file}~`, file)
      }
    },
    fail: noSpace,
    fill(name, args) {
      isFull = true
      noSpace(name, args)
    },
    freeze: () => pause(FREEZE_MS),
    meet() {
      const arrivals = () => fs.readFileSync(plan.acted, 'utf8').split('\n').length - 1
      for (let waited = 0; waited < MEETING_MS && arrivals() < 2; waited++) pause(1)
    },
  }

  function before(name, args) {
    const call = describe(name, args)
    // A full disk still moves and links what it has: that takes no new block.
    if (isFull && call.needsSpace && FILLS.includes(name)) noSpace(name, args)
    if (!counts(call)) return
    fs.appendFileSync(plan.trace, `${JSON.stringify(call)}\n`)
    if (++counted !== plan.at) return
    fs.appendFileSync(plan.acted, `${JSON.stringify(call)}\n`)
    actions[plan.action](name, args)
  }

  for (const name of [...READS, ...FILLS, ...NAMES, ...OTHER_CHANGES]) {
    const original = fs[`${name}Sync`]
    fs[`${name}Sync`] = Object.assign((...args) => {
      if (isInside) return original(...args)
      isInside = true
      try {
        before(name, args)
        return original(...args)
      } finally {
        isInside = false
      }
    }, original)
  }
}

install(JSON.parse(process.env.INTERFERENCE))
