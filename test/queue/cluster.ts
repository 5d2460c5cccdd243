import fs from 'node:fs'
import {join} from 'node:path'
import {box, eventually, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'
import {linkPlugin} from './link-plugin.js'
import {RedisServer} from './redis-server.js'

export const SECRET = 'a-secret-that-is-long-enough-for-a-test'
export const QUEUE = ['--executor', 'queue', '-m', 'claude']

export let redis: RedisServer

/** The sandbox is the submitter, with no vendor. The scripted claude is on the workers' PATH alone. */
export function useCluster({leaseSeconds = 30} = {}) {
  useSandbox()
  useScriptedVendor()
  beforeEach(async function () {
    this.currentTest.timeout(90_000)
    redis = new RedisServer(join(box.base, 'redis'))
    await redis.start()
    fs.mkdirSync(join(box.base, 'vendors'))
    fs.renameSync(join(box.bin, 'claude'), join(box.base, 'vendors/claude'))
    Object.assign(box.env, {
      OMA_QUEUE_URL: redis.url,
      OMA_QUEUE_SECRET: SECRET,
      OMA_QUEUE_LEASE_SECONDS: String(leaseSeconds),
    })
    linkPlugin(box.home)
    box.write({'a.txt': 'base'})
    box.commitAll()
  })
  afterEach(() => redis.stop())
}

export const homeOf = (name) => join(box.base, 'workers', name)

/** A worker with a home of its own, which is also the folder that it starts in. */
export function launchWorker(name, {slots = 1, env = {}} = {}) {
  fs.mkdirSync(homeOf(name), {recursive: true})
  const home = env.HOME ?? homeOf(name)
  if (!fs.existsSync(join(home, '.local/share/oma'))) linkPlugin(home)
  return box.oma(['worker:start', '--name', name, '-j', String(slots)], {
    cwd: `../workers/${name}`,
    env: {HOME: home, PATH: `${box.bin}:${box.base}/vendors`, WORKER: name, ...env},
  })
}

export async function startWorker(name, options?) {
  const process = launchWorker(name, options)
  const said = (text) =>
    eventually(() => process.soFar().includes(text), 40_000).catch(() => {
      throw new Error(`${name} did not say "${text}":\n${process.soFar()}`)
    })
  await said('is ready')
  return {said, output: process.soFar, signal: (name) => process.child.kill(name), ended: () => process}
}

/** The worker's repository for the submitter's checkout. */
export function mirrorOf(name) {
  const folder = join(homeOf(name), '.local/state/oma/workers', name)
  return join(folder, fs.readdirSync(folder)[0])
}

export const submit = (source, ...flags) => box.json(['agent:spawn', 'qa', `js ${source}`, 's', ...QUEUE, ...flags])

/** A task that adds its worker's name to a.txt, so that a change that is applied twice shows, and then waits. */
export const SIGN_AND_WAIT = `put('a.txt', get('a.txt') + ' ' + env.WORKER); put(env.HOME + '/signed', ''); await until('go')`
export const untilSigned = (name) => eventually(() => fs.existsSync(join(homeOf(name), 'signed')), 40_000)

export const keys = (pattern = '*') => redis.run('keys', pattern)
export const waitingJobs = () => keys('*:wait').flatMap((key) => redis.run('lrange', key, '0', '-1'))
export const bytesIntoRedis = () => Number(/total_net_input_bytes:(\d+)/.exec(redis.run('info', 'stats').join())[1])
