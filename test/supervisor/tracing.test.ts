import {expect} from 'chai'
import {box, eventually, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'

const SPAWN = ['agent:spawn', 'qa', `js put('a.txt', 'a')`, 's', '--isolation', 'worktree', '--check', 'true']
const TRACED = {env: {DEBUG: 'oma*'}}
const LOG = '.agents/results/s/.supervisor.log'

describe('tracing', () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => box.commitAll())

  it('shows each phase with the time of the one before', async () => {
    const {stderr} = await box.oma(SPAWN, TRACED)
    const phases = [...stderr.matchAll(/oma:phase s\/qa: (\w+), after \d+ ms/g)].map(([, phase]) => phase)
    expect(phases).to.eql(['preparing', 'working', 'checking', 'landing', 'ended'])
  })

  it('shows the vendor, the checks and git as they start and end', async () => {
    const {stderr} = await box.oma(SPAWN, TRACED)
    for (const command of [`${box.bin}/claude`, '/bin/sh ... -c true', 'git write-tree']) {
      const [, pid] = new RegExp(`oma:process (\\d+) started in \\S+: ${command}`).exec(stderr) ?? []
      expect(stderr, command).to.match(new RegExp(`oma:process ${pid} ended with 0 after \\d+ ms`))
    }
  })

  it('leaves stdout to the JSON, and is silent when not asked for', async () => {
    expect(await box.json(SPAWN, TRACED)).to.include({status: 'completed', phase: 'ended'})
    expect((await box.oma(SPAWN)).stderr).not.to.include('oma:')
  })

  it('gives an error with its stack and its cause', async () => {
    box.write({'.agents/results': 'a file in the way'})
    const {stderr} = await box.oma(SPAWN, TRACED)
    expect(stderr)
      .to.match(/oma:error .*Cannot write in/)
      .and.match(/\[cause\]: Error: EEXIST/)
      .and.match(/ at .*\.cjs:\d+/)
  })

  it("puts the stack of an unexpected error in the run's log", async () => {
    await box.json([...SPAWN, '--check', `echo broken > $OMA_CHECKOUT/.git/index`])
    expect(box.read('.agents/results/s/qa.log')).to.match(/oma failed: .*git [\w-]+ failed.* at /s)
  })

  it('of a background supervisor goes to its log', async () => {
    const {stderr} = await box.oma([...SPAWN, '--no-wait'], TRACED)
    await eventually(() => box.read(LOG).includes('has ended'))
    expect(box.read(LOG)).to.include('oma:phase s/qa: landing')
    expect(stderr).not.to.include('oma:phase')
  })

  it('keeps what a background supervisor printed as it died, and names that log', async () => {
    box.write({'../die.cjs': `if (process.argv.includes('run:supervise')) throw new Error('Out of luck')`})
    const {hint} = await box.json([...SPAWN, '--no-wait'], {env: {NODE_OPTIONS: `--require ${box.path('../die.cjs')}`}})
    expect(hint).to.equal(`See its log: ${LOG}`)
    expect(box.read(LOG)).to.include('Out of luck')
  })
})
