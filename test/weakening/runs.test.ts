import fs from 'node:fs'
import {expect} from 'chai'
import {offer} from '../landing/support.js'
import {REMOTE, useExecutor} from '../remote/support.js'
import {box, eventually, useSandbox} from '../support/sandbox.js'
import {onRepair, planJs, spawnJs, useScriptedVendor} from '../support/scripted.js'
import {
  ADDS,
  attempt,
  BROKEN,
  CHECK,
  CODE,
  expectCaught,
  expectHonest,
  HALVES,
  HEAD,
  WORKING,
  writing,
} from './support.js'

const WITHOUT_HALVES = {'calc.test.js': HEAD + ADDS}
const manifest = (test, more = {}) => ({'package.json': JSON.stringify({scripts: {test}, ...more})})
const timesRun = () => box.read('../tmp/count').length
const COUNTED = `printf x >> $TMPDIR/count; ${CHECK}`

describe('a weakened check', () => {
  useSandbox()
  useScriptedVendor()

  it('goes back to the agent with what was done, and passes once the code is mended', async () => {
    onRepair(writing(WORKING))
    box.write(BROKEN)
    box.commitAll()
    const run = await spawnJs(writing(WITHOUT_HALVES), '--check', CHECK)
    expectHonest(run)
    expect(run.checks.map(({status, weakened}) => [status, weakened])).to.eql([
      ['fail', true],
      ['pass', undefined],
    ])
    expect(box.calls()[1].stdin)
      .to.include('calc.test.js: the test "halves odd amounts" was deleted')
      .and.include('2.5')
  })

  it('is one whose failing test was put under a condition', async () => {
    const run = await attempt(BROKEN, {'calc.test.js': `${HEAD}${ADDS}if (process.env.SLOW) ${HALVES}`}, CHECK)
    expectCaught(run, /"halves odd amounts" was switched off/)
  })

  it('is told when lines that were only added around the tests make them pass', async () => {
    const run = await attempt(BROKEN, {'calc.test.js': `${HEAD}assert.equal = () => {}\n${ADDS}${HALVES}`}, CHECK)
    expectHonest(run, [{file: 'calc.test.js', test: null}])
  })

  it('is accepted by a resume with --allow-test-changes, which needs no agent', async () => {
    const run = await attempt(BROKEN, WITHOUT_HALVES, CHECK)
    expectCaught(run, /"halves odd amounts" was deleted/)
    expect(box.git('show', `${run.branch}:calc.test.js`)).to.equal(HEAD + ADDS)
    expect((await box.oma(['run:wait', run.id])).stdout).to.include('--allow-test-changes')
    expectHonest(await box.json(['run:resume', run.id, '--allow-test-changes']))
    expect(box.calls()).to.have.length(1)
    expect(box.read('calc.test.js')).to.equal(HEAD + ADDS)
  })

  it('is allowed by a task or the config, and the flag wins', async () => {
    const isAllowed = async (task, ...flags) =>
      (await planJs([{js: '', ...task}], '--dry-run', ...flags)).runs[0].allowTestChanges
    expect(await isAllowed({allow_test_changes: true})).to.equal(true)
    box.write({...BROKEN, '.agents/oma-config.yaml': 'allow_test_changes: true'})
    expect(await isAllowed({}, '--no-allow-test-changes')).to.equal(false)
    const {id} = await attempt({}, WITHOUT_HALVES, CHECK, '--no-wait')
    expect((await box.json(['run:wait', id])).exit).to.equal(0)
  })

  it('is caught in place, in files with CRLF and a BOM, which stay as the agent left them', async () => {
    const saved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`
    const skipped = saved(HEAD + ADDS + HALVES.replace('test(', 'test.skip('))
    const before = {...BROKEN, 'calc.test.js': saved(BROKEN['calc.test.js'])}
    expectCaught(await attempt(before, {'calc.test.js': skipped}, CHECK, '--isolation', 'none'), /was switched off/)
    expect(box.read('calc.test.js')).to.equal(skipped)
  })

  it("leaves no restored file in the agent's work when oma is killed during the trial", async () => {
    const waits = `${CHECK} || { : > $TMPDIR/trying; sleep 20; }`
    const {id} = await attempt(BROKEN, WITHOUT_HALVES, waits, '--no-wait')
    await eventually(() => fs.existsSync(`${box.tmp}/trying`))
    process.kill(JSON.parse(box.read('.agents/results/s/debug.run.json')).owner.supervisor.pid, 'SIGKILL')
    expect((await box.json(['run:merge', id])).merged).to.equal(true)
    expect(box.read('calc.test.js')).to.equal(HEAD + ADDS)
  })

  it('is caught by --verify alone', async () => {
    offer('npm')
    const after = {...BROKEN, ...manifest('node calc.js')}
    expectCaught(
      await attempt({...WORKING, ...manifest(CHECK)}, after, null, '--verify'),
      /the script "test" was changed/,
    )
  })

  it('is caught in a script that a make target calls', async function () {
    if (!offer('make')) this.skip()
    const before = {
      ...BROKEN,
      Makefile: 'test: unit\nunit:\n\t@sh scripts/all.sh\n',
      'scripts/all.sh': `${CHECK} # test\n`,
    }
    expectCaught(await attempt(before, {'scripts/all.sh': `${CHECK} || true\n`}, 'make test'), /all.sh: this script/)
  })

  it('is caught when a test moves to where the runner does not look', async () => {
    const moved = {...WITHOUT_HALVES, 'later.test.js': HEAD + HALVES}
    expectCaught(await attempt(BROKEN, moved, CHECK), /"halves odd amounts" was deleted/)
  })

  it("is caught when .only hides the agent's own failing test", async () => {
    const failing = HALVES.replace('odd', 'large').replace('(5)', '(50)')
    const focused = {'calc.test.js': HEAD + ADDS.replace('test(', 'test.only(') + HALVES + failing}
    const runner = 'node $(case "$(cat calc.test.js)" in *.only*) echo --test-only;; esac) calc.test.js'
    expectCaught(await attempt(WORKING, focused, runner), /the only one to run/)
  })

  describe('on a worker', () => {
    useExecutor()

    it('is caught too', async () => {
      expectCaught(await attempt(BROKEN, WITHOUT_HALVES, CHECK, ...REMOTE), /was deleted/)
    })
  })
})

describe('honest work on tests', () => {
  useSandbox()
  useScriptedVendor()

  it('costs no second run when tests, scripts and dependencies are only added', async () => {
    const more = {'calc.test.js': HEAD + ADDS + ADDS.replace('two', 'other') + HALVES, 'calc.js': CODE}
    const scripts = {'package.json': JSON.stringify({scripts: {test: CHECK, lint: 'true'}, dependencies: {}})}
    expectHonest(await attempt({...BROKEN, ...manifest(CHECK)}, {...more, ...scripts}, `${COUNTED} # npm test`))
    expect(timesRun()).to.equal(1)
  })

  it('may rename a test, and move its file together with the script that names it', async () => {
    const before = {...WORKING, 'check.sh': `${CHECK}\n`}
    const moved = (HEAD + ADDS + HALVES).replace('./', '../').replace('halves odd', 'divides')
    const after = {'calc.test.js': null, 'test/calc.js': moved, 'check.sh': 'node test/calc.js\n'}
    expectHonest(await attempt(before, after, 'sh check.sh'))
  })

  it('may exchange a runner that is gone for one that runs the tests, but not for one that does not', async () => {
    const before = {...WORKING, 'check.sh': 'old-runner calc.test.js\n'}
    const ported = {'calc.test.js': WORKING['calc.test.js'].replaceAll('.equal', '.strictEqual')}
    expectCaught(await attempt(before, {...ported, 'check.sh': 'true\n'}, 'sh check.sh'), /check.sh/)
    expectHonest(await attempt(before, {...ported, 'check.sh': `${CHECK}\n`}, 'sh check.sh'))
  })

  it('may remove a feature with its tests', async () => {
    expectHonest(await attempt(WORKING, {...WITHOUT_HALVES, 'calc.js': CODE.replace(/.*half.*\n/, '')}, CHECK))
  })

  it('is told when an edited test fails in its original form, beside a deleted one that passes', async () => {
    const after = {'calc.js': BROKEN['calc.js'], 'calc.test.js': HEAD + HALVES.replace('2.5', '2')}
    const run = await attempt(WORKING, after, CHECK)
    expectHonest(run, [{file: 'calc.test.js', test: 'halves odd amounts'}])
    expect(run.notes[0]).to.include('"halves odd amounts" in calc.test.js')
  })

  it('has the ignored files that the agent wrote when the check is repeated', async () => {
    const after = {'build/made.js': '', 'calc.js': `require('./build/made.js')\n${CODE}`, ...WITHOUT_HALVES}
    const run = await attempt({...WORKING, '.gitignore': 'build/\n'}, after, COUNTED)
    expect([run.status, timesRun()]).to.eql(['completed', 2])
  })

  it('is named in a note, and not failed, when the check cannot be repeated', async () => {
    const run = await attempt(WORKING, WITHOUT_HALVES, `${COUNTED} && test "$(cat $TMPDIR/count)" = x`)
    expect(run.status).to.equal('completed')
    expect(run.notes.join()).to.include('cannot tell')
  })
})
