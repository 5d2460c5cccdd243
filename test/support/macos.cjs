// Loaded before oma, which then takes the code path of macOS. PS_FAULT says what is wrong with `ps`.
const childProcess = require('node:child_process')

const FAULTS = {
  slow: (args) => ['/bin/sh', ['-c', 'sleep 0.2; exec ps "$@"', 'ps', ...args]],
  // As in a Seatbelt sandbox, which refuses to start a setuid program.
  blocked() {
    throw Object.assign(new Error('spawn EPERM'), {code: 'EPERM'})
  },
  // As for Apple's own programs, whose environment the kernel withholds.
  silent: (args) => ['ps', args.map((arg) => (arg === 'axeww' ? 'axww' : arg))],
}

if (/(run\.js|reaper\.cjs|\/oma)$/.test(process.argv[1] ?? '')) {
  Object.defineProperty(process, 'platform', {value: 'darwin'})
  const fault = FAULTS[process.env.PS_FAULT]
  for (const name of fault ? ['execFile', 'execFileSync'] : []) {
    const run = childProcess[name]
    childProcess[name] = (program, args, ...rest) => run(...(program === 'ps' ? fault(args) : [program, args]), ...rest)
  }
}
