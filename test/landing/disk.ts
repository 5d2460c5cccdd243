import fs from 'node:fs'
import {join} from 'node:path'
import {box, eventually} from '../support/sandbox.js'

const SYSTEM_PATH = '/usr/sbin:/usr/bin:/sbin:/bin'

/**
 * Runs `use` on a copy of the project that lies on a disk of its own. `mount` is a command that mounts one on `$DISK`,
 * in a private namespace. Skips the test where that cannot be done.
 */
export async function onOwnDisk(test, mount, use) {
  if (process.platform !== 'linux') test.skip()
  const isRoot = process.getuid() === 0
  const disk = join(box.base, 'disk')
  fs.mkdirSync(disk)
  const hold = `${mount} && cp -R . "$DISK/project" && echo mounted && read -r released; umount -l "$DISK"`
  const holder = box.shell(`exec unshare ${isRoot ? '-m' : '-rm'} sh -c "$HOLD"`, {
    env: {PATH: SYSTEM_PATH, DISK: disk, HOLD: hold},
    stdin: null,
  })
  const isMounted = () => /^mounted$/m.test(holder.soFar())
  const {pid} = holder.child

  async function json(args, env = {}) {
    const enter = `PATH=${SYSTEM_PATH} exec nsenter -t ${pid} -m ${isRoot ? '' : '-U --preserve-credentials'} "$@"`
    const oma = ['sh', '-c', `cd "${disk}/project" && PATH="${box.bin}" exec oma "$@" --json`, 'sh', ...args]
    const {code, stdout, stderr} = await box.start('/bin/sh', ['-c', enter, 'sh', ...oma], {env})
    if (!stdout) throw new Error(`No JSON; stderr: ${stderr}`)
    return {...JSON.parse(stdout), exit: code}
  }

  try {
    await eventually(() => isMounted() || holder.child.exitCode !== null)
    if (!isMounted()) test.skip()
    await use({disk, json, fromOutside: (path) => join(`/proc/${pid}/root`, disk, path)})
  } finally {
    holder.child.stdin.end()
    await holder
  }
}
