import fs from 'node:fs'
import {box, OMA} from '../support/sandbox.js'

/** The smallest executor: the worker is this same process, with a repository of its own. */
const hook = (worker) => `
import {execFileSync} from 'node:child_process'
import {createRequire} from 'node:module'
const git = (cwd, ...args) => execFileSync('git', args, {cwd, stdio: 'pipe'})
const viaJson = (value) => JSON.parse(JSON.stringify(value))
const execute = async (job, channel) => {
  const host = await createRequire(${JSON.stringify(OMA)})('../dist/hooks/host.cjs').default.call({}, {config: {plugins: new Map()}})
  git(${JSON.stringify(worker)}, 'fetch', '-q', channel.repository, ...job.commits)
  channel.onWorker('here')
  const result = await host.perform(viaJson(job), {repository: ${JSON.stringify(worker)}, signal: channel.signal, onUpdate: (update) => channel.onUpdate(viaJson(update))})
  git(channel.repository, 'fetch', '-q', ${JSON.stringify(worker)}, result.commit)
  return viaJson(result)
}
const check = async (vendors) => { if (vendors.flat().includes('qwen')) throw Object.assign(new Error('No worker has qwen.'), {hint: 'Start one.'}) }
export default () => ({contract: 1, executors: [{name: 'next-door', check, execute}]})`

export const REMOTE = ['--executor', 'next-door']

/** Installs that executor as a plugin. The worker's repository is `../worker`. */
export function useExecutor() {
  beforeEach(() => {
    const data = '../home/.local/share/oma'
    fs.mkdirSync(box.path('../worker'))
    box.git('-C', '../worker', 'init', '-q')
    box.write({
      [`${data}/package.json`]: JSON.stringify({
        oclif: {schema: 1, plugins: [{name: 'door', type: 'user', tag: 'latest'}]},
      }),
      [`${data}/node_modules/door/package.json`]: JSON.stringify({
        name: 'door',
        version: '1.0.0',
        type: 'module',
        main: 'hook.js',
        oclif: {hooks: {'oma:executors': './hook.js'}},
      }),
      [`${data}/node_modules/door/hook.js`]: hook(box.path('../worker')),
    })
  })
}
