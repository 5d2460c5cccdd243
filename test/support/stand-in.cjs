// What a stand-in vendor's script can use. The tests run each script inside `run`.
const {spawn} = require('node:child_process')
const fs = require('node:fs')
const path = require('node:path')

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
const write = (text) => new Promise((resolve) => process.stdout.write(text, resolve))

// A pid from inside oma's sandbox means another process outside it, which a test must never take for its own and kill.
const hasOwnPids = Boolean(process.env.OMA_SANDBOXED)

exports.run = async (notesDir, script) => {
  const chunks = []
  for await (const chunk of process.stdin) chunks.push(chunk)
  const stdin = Buffer.concat(chunks).toString()
  const args = process.argv.slice(2)
  const files = Object.fromEntries(
    args
      .map((arg) => arg.replace(/^--[\w-]+=/, ''))
      .filter((arg) => arg.startsWith('/') && fs.existsSync(arg) && fs.statSync(arg).isFile())
      .map((arg) => [arg, fs.readFileSync(arg, 'utf8')]),
  )
  const call = {
    name: path.basename(process.argv[1]),
    pid: hasOwnPids ? null : process.pid,
    args,
    stdin,
    files,
    cwd: process.cwd(),
    env: process.env,
  }
  const note = (file, value) => fs.appendFileSync(path.join(notesDir, file), `${JSON.stringify(value)}\n`)
  note('calls', call)

  const lines = (capture) =>
    fs
      .readFileSync(path.join(__dirname, '../fixtures/captures', `${capture}.jsonl`), 'utf8')
      .trim()
      .split('\n')
  const print = (...events) =>
    write(events.map((event) => `${typeof event === 'string' ? event : JSON.stringify(event)}\n`).join(''))
  const replay = (capture) => print(...lines(capture))
  const answer = (text) =>
    print(lines('claude-success')[0], {...JSON.parse(lines('claude-success').at(-1)), result: text})
  // Bounded, so that a failing test leaves nothing for long.
  const hang = () => sleep(60_000)
  const until = async (file) => {
    for (let tries = 0; tries < 3000 && !fs.existsSync(path.join(notesDir, file)); tries++) await sleep(20)
  }
  /** Starts a process that lives for a minute, and returns once it is set up. */
  const child = async ({ignoreTerm, orphan, holdStdout, env, inGroup} = {}) => {
    const ready = path.join(notesDir, `ready-${Math.random()}`)
    const body = `${ignoreTerm ? "process.on('SIGTERM', () => {});" : ''} fs.appendFileSync(${JSON.stringify(path.join(notesDir, hasOwnPids ? 'sandboxed-children' : 'children'))}, process.pid + '\\n'); fs.writeFileSync(${JSON.stringify(ready)}, ''); setTimeout(() => {}, 60000)`
    const viaMiddle = `child_process.spawn(process.execPath, ['-e', ${JSON.stringify(body)}], {detached: ${!inGroup}, stdio: 'ignore'}).unref()`
    const stdio = ['ignore', holdStdout ? 'inherit' : 'ignore', 'ignore']
    spawn(process.execPath, ['-e', orphan ? viaMiddle : body], {detached: !inGroup, stdio, env}).unref()
    await until(path.basename(ready))
  }
  await script({...call, fs, sleep, write, lines, print, replay, answer, hang, until, child})
}
