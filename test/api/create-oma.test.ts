import fs from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {box, CHECKOUT, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'

/** Runs a program that has the built package as a dependency. Its own folder and variables are of no use to oma. */
async function runProgram(
  source,
  {env = {PATH: '/nowhere', HOME: '/nowhere', TMPDIR: '/nowhere'}, cwd = '../program'} = {},
) {
  box.write({'../program/main.mjs': source})
  fs.mkdirSync(box.path('../program/node_modules'), {recursive: true})
  if (!box.exists('../program/node_modules/oma')) fs.symlinkSync(CHECKOUT, box.path('../program/node_modules/oma'))
  return box.start(process.execPath, [box.path('../program/main.mjs')], {cwd, env})
}

/** The value of an async function body that has `oma`, `options` and `task(js)`. oma itself must print nothing. */
async function resultOf(body) {
  const {code, stdout, stderr} = await runProgram(`
    import {createOma, OmaError} from 'oma'
    const options = ${JSON.stringify({cwd: box.root, env: box.env})}
    const oma = createOma(options)
    const task = (js, more) => ({agent: 'qa', prompt: 'js ' + js, ...more})
    console.log(JSON.stringify(await (async () => {${body}})()))`)
  expect({code, stderr}, 'the program').to.eql({code: 0, stderr: ''})
  return JSON.parse(stdout)
}

describe('createOma', () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => box.commitAll())

  it('starts a plan, and gives the report that the CLI gives', async () => {
    const report = await resultOf(`
      const tasks = [task("put('a.txt', 'a'); return 'first'", {id: 'a'}), task("return stdin.includes('first')", {needs: ['a']})]
      return (await oma.start({session: 's', tasks, checks: ['test -e a.txt']})).wait()`)
    expect(report.runs.map(({id, status, answer}) => [id, status, answer])).to.eql([
      ['s/a', 'completed', 'first'],
      ['s/qa', 'completed', 'true'],
    ])
    expect({...report, exit: 0}).to.eql(await box.json(['run:wait', 's']))
  })

  for (const background of [false, true]) {
    it(`follows the phases and the transcript of a plan ${background ? 'in the background' : 'in this process'}`, async () => {
      const events = await resultOf(`
        const plan = await oma.start({background: ${background}, tasks: [task("await until('go')")]})
        const seen = []
        for await (const event of plan.events()) {
          seen.push(event.type === 'run' ? event.run.phase : event.event.type)
          if (seen.at(-1) === 'working') (await import('node:fs')).writeFileSync(${JSON.stringify(join(box.notes, 'go'))}, '')
        }
        return seen`)
      expect(events.filter((name) => ['working', 'success', 'ended'].includes(name))).to.eql([
        'working',
        'success',
        'ended',
      ])
    })
  }

  it('stops a plan and its processes', async () => {
    const {runs} = await resultOf(`
      const plan = await oma.start({tasks: [task("await child({orphan: true}); await print(lines('claude-success')[0]); await hang()")]})
      for await (const {type} of plan.events()) if (type === 'transcript') break
      return plan.stop()`)
    expect([runs[0].status, box.noted('children').length, box.survivors()]).to.eql(['stopped', 1, []])
  })

  it('gives up waiting without stopping anything, and a background plan outlives the program', async () => {
    const {runs} = await resultOf(
      `return (await oma.start({session: 's', background: true, tasks: [task("await until('go')")]})).wait({timeoutMs: 50})`,
    )
    expect(runs[0].status).to.equal('running')
    box.release('go')
    expect((await box.json(['run:wait', 's'])).ok).to.equal(true)
  })

  it('reads, resumes and merges what the CLI has left', async () => {
    await box.json(['agent:spawn', 'qa', `js put('a.txt', 'one')`, 's', '--no-merge'])
    const result = await resultOf(`
      const {patch} = await oma.diff('s/qa')
      await (await oma.resume('s/qa', {prompt: "js put('a.txt', get('a.txt') + ' two')"})).wait()
      const {run} = await oma.merge('s/qa')
      return [new TextDecoder().decode(patch).includes('+one'), run.id, (await oma.runs()).map(({merged}) => merged), (await oma.run('latest')).id]`)
    expect(result).to.eql([true, 's/qa-2', [true, true], 's/qa-2'])
    expect(box.read('a.txt')).to.equal('one two')
  })

  it('previews a plan, and writes nothing', async () => {
    const previews = await resultOf(`return oma.preview({tasks: [task(''), task('')], vendor: 'claude/opus'})`)
    expect(previews.map(({model, isolation}) => [model, isolation])).to.eql(Array(2).fill(['opus', 'worktree']))
    expect(box.exists('.agents')).to.equal(false)
  })

  it('keeps two instances to their own folders and variables', async () => {
    fs.mkdirSync(box.path('../other'))
    const answers = await resultOf(`
      const other = createOma({cwd: options.cwd + '/../other', env: {...options.env, WHO: 'other'}})
      const plans = await Promise.all([oma, other].map((each) => each.start({tasks: [task('return cwd + " " + env.WHO')]})))
      return (await Promise.all(plans.map((plan) => plan.wait()))).map(({runs}) => runs[0].answer)`)
    expect(answers).to.eql([`${box.calls().find(({env}) => !env.WHO).cwd} undefined`, `${box.base}/other other`])
  })

  it('finds the plugins of the home folder that it is given', async () => {
    const data = '../home/.local/share/oma'
    box.write({
      [`${data}/package.json`]: JSON.stringify({
        oclif: {schema: 1, plugins: [{name: 'broken', type: 'user', tag: 'latest'}]},
      }),
      [`${data}/node_modules/broken/package.json`]: JSON.stringify({
        name: 'broken',
        version: '1.0.0',
        main: 'hook.js',
        oclif: {hooks: {'oma:vendors': './hook.js'}},
      }),
      [`${data}/node_modules/broken/hook.js`]: `throw new Error('No luck')`,
    })
    const warnings = await resultOf(`
      const heard = []
      await createOma({...options, onWarning: (text) => heard.push(text)}).preview({tasks: [task('')]})
      return heard`)
    expect(warnings.join()).to.include('The plugin broken failed to load: No luck')
  })

  for (const [call, code, words] of [
    [`oma.start({tasks: [task('', {check: 'npm test'})]})`, 'usage', 'tasks[0]: Unrecognized key: "check"'],
    [`oma.start({tasks: [task('')], repairs: -1})`, 'usage', 'repairs: Too small'],
    [`oma.start({tasks: []})`, 'usage', 'tasks: Too small'],
    [`oma.start({tasks: [task(''), task('', {needs: ['x']})]})`, 'invalid_input', 'tasks[1]: It needs "x"'],
    [`oma.run()`, 'usage', 'target: Invalid input'],
    [`oma.wait('nope')`, 'not_found', 'no session "nope"'],
  ]) {
    it(`rejects ${call} with an OmaError, and starts nothing`, async () => {
      const error = await resultOf(
        `return ${call}.catch((error) => ({...error, message: error.message, isOwn: error instanceof OmaError}))`,
      )
      expect(error).to.include({isOwn: true, code})
      expect([error.message.includes(words) || error.message, box.calls()]).to.eql([true, []])
    })
  }

  it('handles no signal and leaves the exit code alone after a failure', async () => {
    const facts = await resultOf(`
      const plan = await oma.start({tasks: [task('process.exit(1)')]})
      const listeners = process.listenerCount('SIGINT') + process.listenerCount('SIGTERM')
      return [listeners, (await plan.wait()).ok, process.exitCode ?? 0]`)
    expect(facts).to.eql([0, false, 0])
  })

  it("runs the manual's example", async () => {
    const [, example] = /^```js\n(.*?)^```/ms.exec(fs.readFileSync(join(CHECKOUT, 'docs/api.md'), 'utf8'))
    fs.writeFileSync(join(box.bin, 'npm'), '#!/bin/sh\n', {mode: 0o755})
    const {code, stdout} = await runProgram(example, {cwd: '.', env: {}})
    expect(code).to.equal(0)
    expect(stdout).to.include('orders/api: ended').and.include('orders/qa completed')
  })
})
