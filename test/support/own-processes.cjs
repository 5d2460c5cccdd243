// Finds and kills the processes of one sandbox, known by its private home. Linux only. It shares no code with oma, so
// that a process which oma overlooks is not overlooked here too.
const fs = require('node:fs')

function read(pid, name) {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, 'latin1')
  } catch {
    return ''
  }
}

function statusOf(pid) {
  const stat = read(pid, 'stat')
  const [state, parent] = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 2)
  return {pid, parent: Number(parent), isAlive: stat !== '' && !'ZX'.includes(state)}
}

/** Each has a `role`: `oma`, `watcher` (also as the reaper, and their children) or `other`. */
function processesOf(home) {
  const setting = `\0HOME=${Buffer.from(home).toString('latin1')}\0`
  const pids = fs.readdirSync('/proc').map(Number).filter(Boolean)
  const living = pids.map(statusOf).filter((entry) => entry.isAlive)
  const members = new Set(living.filter(({pid}) => `\0${read(pid, 'environ')}`.includes(setting)))
  // A process shows no environment while it loads a new program.
  for (const {pid} of members) for (const entry of living) if (entry.parent === pid) members.add(entry)

  const found = [...members].map((entry) => ({...entry, command: read(entry.pid, 'cmdline').replaceAll('\0', ' ')}))
  const isWatcher = (entry) =>
    entry && (/oma-watcher|reaper\.cjs/.test(entry.command) || isWatcher(found.find(({pid}) => pid === entry.parent)))
  const roleOf = (entry) => (isWatcher(entry) ? 'watcher' : entry.command.includes('bin/run.js') ? 'oma' : 'other')
  return found.map((entry) => ({...entry, role: roleOf(entry)}))
}

function send(pid, signal) {
  try {
    process.kill(pid, signal)
  } catch {
    // It has just ended.
  }
}

/** Kills `oma` or `everything`, but never the caller. All are stopped first, so that none sees another die. */
function kill(home, victims) {
  const stopped = new Set()
  const isNext = ({pid, role}) =>
    pid !== process.pid && !stopped.has(pid) && (victims === 'everything' || role === 'oma')
  for (let next = processesOf(home).filter(isNext); next.length > 0; next = processesOf(home).filter(isNext)) {
    for (const {pid} of next) {
      send(pid, 'SIGSTOP')
      stopped.add(pid)
    }
  }
  for (const pid of stopped) send(pid, 'SIGKILL')
  return stopped.size > 0
}

const isAlive = (pid) => statusOf(pid).isAlive

module.exports = {isAlive, kill, processesOf}
