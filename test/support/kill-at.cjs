// Loaded before oma. Counts the calls that change the disk, and before call number KILL_AT sends KILL_WITH to oma.
const fs = require('node:fs')

let calls = 0
for (const name of ['writeFile', 'copyFile', 'symlink', 'rename', 'mkdir', 'rm', 'rmdir', 'unlink']) {
  const original = fs[`${name}Sync`]
  fs[`${name}Sync`] = (...args) => {
    if (++calls === Number(process.env.KILL_AT)) {
      if (process.env.KILL_WITH === 'ENOSPC') throw Object.assign(new Error('ENOSPC: no space left'), {syscall: name})
      process.kill(process.pid, process.env.KILL_WITH ?? 'SIGKILL')
    }
    return original(...args)
  }
}
process.on('exit', () => fs.writeSync(2, `disk calls: ${calls}\n`))
