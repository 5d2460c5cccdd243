import {inPackage} from '../base/package-root.js'
import {spawnProcess} from './spawn.js'

const supervisors = new Set<string>()

/**
 * Has the processes with this marker ended, and the session's records closed, if this process dies before it calls the
 * returned function. The watcher is a shell that reads a pipe from us, which costs a hundredth of a second Node
 * process. It has its own session, so that a signal to our group does not reach it.
 */
export function reapIfKilled(marker: string, runs?: {root: string; session: string}): () => void {
  const reaper = [process.execPath, inPackage('dist', 'reaper.cjs'), marker, ...(runs ? [runs.root, runs.session] : [])]
  const watcher = spawnProcess('/bin/sh', ['-c', 'read -r released || exec "$@"', 'oma-watcher', ...reaper], {
    cwd: '/',
    stdio: ['pipe', 'ignore', 'ignore'],
    tracedAs: ['oma-watcher'],
  })
  // Without the watcher the runs still work, and the next oma command ends what a crash leaves.
  watcher.on('error', () => {})
  watcher.stdin?.on('error', () => {})
  if (runs) supervisors.add(marker)
  return () => {
    supervisors.delete(marker)
    watcher.stdin?.end('\n')
  }
}

/** For helpers such as git, which belong to no single run: with these variables they end when this process dies. */
export function supervisorMarkers(): Record<string, string> {
  return supervisors.size > 0 ? {OMA_SUPERVISORS: [...supervisors].join(',')} : {}
}
