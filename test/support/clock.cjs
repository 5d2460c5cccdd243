// Loaded before oma. Long timers ring only when the test has moved the clock past them, and the date moves with it.
const fs = require('node:fs')

const LONG_MS = 3000
const NEVER_MS = 2 ** 31 - 1
/** Lets a timer that rang set off the short ones that follow from it. */
const SETTLE_MS = 150

function install(file) {
  const real = {setTimeout, clearTimeout, now: Date.now, elapsed: performance.now.bind(performance)}
  const moved = () => Number(fs.readFileSync(file, 'utf8'))
  const waiting = new Map()

  Date.now = () => real.now() + moved()
  performance.now = () => real.elapsed() + moved()
  globalThis.setTimeout = (ring, ms, ...args) => {
    if (!(ms >= LONG_MS)) return real.setTimeout(ring, ms, ...args)
    const timer = real.setTimeout(() => {}, NEVER_MS)
    waiting.set(timer, {due: moved() + ms, ring: () => ring(...args)})
    return timer
  }
  globalThis.clearTimeout = (timer) => {
    waiting.delete(timer)
    real.clearTimeout(timer)
  }
  AbortSignal.timeout = (ms) => {
    const controller = new AbortController()
    setTimeout(() => controller.abort(new DOMException('The time is up.', 'TimeoutError')), ms).unref()
    return controller.signal
  }

  let seen = 0
  setInterval(() => {
    if (!fs.existsSync(file) || moved() === seen) return
    seen = moved()
    for (const [timer, {due, ring}] of waiting) {
      if (due > seen) continue
      clearTimeout(timer)
      ring()
    }
    real.setTimeout(fs.writeFileSync, SETTLE_MS, `${file}-${seen}`, '').unref()
  }, 20).unref()
}

// Stand-ins inherit the options too, and keep the real time.
if (process.argv[1]?.endsWith('run.js')) install(process.env.CLOCK_FILE)
