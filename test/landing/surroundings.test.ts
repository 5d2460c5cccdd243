import {execFileSync} from 'node:child_process'
import fs from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {box, CHECKOUT, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'
import {expectLanded, filesIn, offer, spawnApart, spawnArgs} from './support.js'

const NOBODY = 65534

/** One thread for each task, which all write when all agents have started. Prints the runs. */
const THREADS = `
const {Worker, isMainThread, workerData} = require('node:worker_threads')
if (isMainThread) for (const name of ['x', 'y']) new Worker(__filename, {workerData: name})
else {
  const prompt = "js for (const file of fs.readdirSync('NAME')) fs.appendFileSync('NAME/' + file, 'AGENT'); put(env.NOTES + '/NAME', ''); await until('x'); await until('y')"
  require(${JSON.stringify(join(CHECKOUT, 'dist/index.cjs'))})
    .createOma({cwd: process.cwd()})
    .start({session: workerData, tasks: [{agent: 'qa', prompt: prompt.replaceAll('NAME', workerData), isolation: 'worktree'}]})
    .then((plan) => plan.wait())
    .then(({runs}) => console.log(JSON.stringify(runs[0])))
}`

describe('a landing', () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    box.write({'a.txt': 'a', 'docs/b.txt': 'b', '.gitignore': '.cache\n'})
    box.commitAll()
  })

  it('leaves the next task nothing of a worktree in which the agent has left a read-only folder', async function () {
    // Root can delete from any folder.
    const uid = process.getuid() === 0 ? NOBODY : undefined
    if (uid) execFileSync('chown', ['-hR', `${uid}:${uid}`, box.base])
    if ((await box.oma(['--version'], {uid})).code !== 0) this.skip()
    const work = `put('a.txt', 'AGENT'); put('.cache/mod/file', ''); fs.chmodSync('.cache/mod', 0o555)`
    const run = await box.json(spawnArgs(work), {uid})
    expectLanded(run)
    expect(run.notes, 'the notes').to.eql([])
    const next = await box.json(spawnArgs(`return fs.existsSync('.cache')`), {uid})
    expect(next, 'the next run').to.include({status: 'completed', answer: 'false'})
  })

  it('changes no mode in a project with a default ACL', async function () {
    if (!offer('setfacl') || (await box.shell('setfacl -R -d -m u::rwx,g::rwx,o::rx .')).code !== 0) this.skip()
    const modes = () => ['a.txt', 'docs/b.txt', 'docs'].map((file) => fs.statSync(box.path(file)).mode.toString(8))
    execFileSync('chmod', ['-R', 'g+w', box.root])
    const before = modes()
    expectLanded(await spawnApart(`put('a.txt', 'AGENT')`))
    expect(modes(), 'the modes').to.eql(before)
  })

  it('is refused, and the files are kept and named, when the agent replaces a submodule by plain files', async () => {
    for (const tool of ['sed', 'basename', 'uname']) offer(tool)
    box.git('clone', '-q', '.', '../library')
    box.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', '../library', 'vendor')
    box.commitAll()
    const before = filesIn()
    const run = await spawnApart(`sh('git rm -qf vendor'); put('vendor/plain.txt', 'AGENT')`)
    expect(run, 'the run').to.include({status: 'failed', reason: 'conflict', merged: false})
    expect(run.message, 'the message').to.include('in vendor')
    const kept = /kept in (\S+): vendor/.exec(run.notes.join())[1]
    expect(filesIn(), 'the checkout').to.eql(before)
    await box.json(['cleanup', '--yes'])
    expect(filesIn(join(kept, 'vendor')), "the agent's files after cleanup").to.eql({'plain.txt': 'AGENT'})
  })

  it('loses nothing when two threads of one process land at once', async () => {
    const names = ['x', 'y'].flatMap((folder) => Array.from({length: 200}, (_, index) => `${folder}/${index}`))
    const all = (text) => Object.fromEntries(names.map((name) => [name, `${name} ${text}`]))
    const others = filesIn()
    box.write({...all('USER'), '../notes/threads.cjs': THREADS})
    const {stdout, stderr} = await box.start(process.execPath, ['../notes/threads.cjs'], {env: {NOTES: box.notes}})
    const runs = stdout.split('\n').slice(0, -1)
    expect(runs, `the runs (${stderr})`).to.have.length(2)
    for (const run of runs) expectLanded(JSON.parse(run))
    expect(filesIn(), 'the checkout').to.eql({...others, ...all('USERAGENT')})
  })
})
