import {chromium} from 'playwright-core'
import {findProgram} from '../../src/lib/process/find-program.js'

export function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? findProgram('chromium', '/')
  if (!executablePath) throw new Error('Install chromium, or give its path in CHROMIUM.')
  return chromium.launch({executablePath, args: ['--disable-gpu', '--disable-quic']})
}
