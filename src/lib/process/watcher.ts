import {spawn} from 'node:child_process'
import {inPackage} from '../base/package-root.js'

/**
 * Has the processes with this marker ended, and the session's records closed, if this process dies before it calls the
 * returned function. The watcher is a shell that reads a pipe from us, which costs a hundredth of a second Node
 * process. It has its own session, so that a signal to our group does not reach it.
 */
export function reapIfKilled(marker: string, runs?: {root: string; session: string}): () => void {
  const command = [
    process.execPath,
    inPackage('dist', 'reaper.cjs'),
    marker,
    ...(runs ? [runs.root, runs.session] : []),
  ]
  const watcher = spawn('/bin/sh', ['-c', 'read -r released || exec "$@"', 'oma-watcher', ...command], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  // Without the watcher the runs still work, and `run:stop` still ends what a crash leaves.
  watcher.on('error', () => {})
  watcher.stdin?.on('error', () => {})
  return () => watcher.stdin?.end('\n')
}
