import {appendFileSync, readFileSync, symlinkSync} from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {execa} from 'execa'
import {installPinned} from '../../scripts/pinned.js'
import {type ScriptedModel, startModel} from '../../scripts/real-vendors/scripted-model.js'
import {writeSettings} from '../../scripts/real-vendors/sealed-env.js'
import {settingsFor} from '../../scripts/real-vendors/settings.js'
import type {Turn, Vendor} from '../../scripts/real-vendors/turns.js'
import {splitWords} from '../../src/lib/base/text.js'
import {CHECKOUT, OMA} from '../support/sandbox.js'
import {describeVendors, expectStatus} from './suite.js'
import type {Trial} from './trial.js'

const ANSWER = 'The other vendor found 42 needles.'

/** How a user runs each vendor once, with oma's tools approved. */
const HEADLESS = {
  claude: ['-p', 'Hand it on.', '--allowedTools=mcp__oma'],
  codebuddy: ['-p', 'Hand it on.', '--allowedTools=mcp__oma', '--allowedTools=DeferExecuteTool'],
  codex: ['exec', '--skip-git-repo-check', 'Hand it on.'],
  gemini: ['-p', 'Hand it on.', '--approval-mode=yolo'],
  qwen: ['-p', 'Hand it on.', '--approval-mode=yolo'],
  opencode: ['run', 'Hand it on.'],
}

function omaCall(vendor: Vendor, tool: string, input) {
  const names = {gemini: `mcp_oma_${tool}`, codex: `mcp__oma.${tool}`, opencode: `oma_${tool}`}
  return {tool: names[vendor] ?? `mcp__oma__${tool}`, input}
}

function runVendor(trial: Trial, args: string[]) {
  const env = {...trial.env, GEMINI_CLI_TRUST_WORKSPACE: 'true'}
  const options = {cwd: trial.project, env, extendEnv: false, stdin: 'ignore', timeout: 100_000} as const
  return execa(join(trial.env.PATH, trial.vendor), args, options)
}

/** Does what the docs say. */
async function register(trial: Trial) {
  symlinkSync(OMA, join(trial.env.PATH, 'oma'))
  const docs = readFileSync(join(CHECKOUT, 'docs/mcp.md'), 'utf8')
  await runVendor(trial, splitWords(docs.match(`\`${trial.vendor} (mcp add [^\`]+)\``)[1]))
  if (trial.vendor === 'codex')
    appendFileSync(join(trial.env.HOME, '.codex/config.toml'), docs.match(/\[mcp_servers.oma\]([^`]+)/)[1])
}

describeVendors('as a client of oma mcp', (vendor, it) => {
  const worker = vendor === 'claude' ? 'codex' : 'claude'
  const task = {agent: 'backend', prompt: 'Count the needles.', vendor: worker, session: 'trial'}
  let workerModel: ScriptedModel
  afterEach(() => workerModel?.stop())

  /** The main agent is not started by oma. It and the worker each have a model of their own. */
  async function runMainAgent(trial: Trial, turns: Turn[], workerTurns: Turn[], ...flags: string[]) {
    await trial.start([{turns: [...turns, {answer: 'Done.'}]}])
    workerModel = await startModel(worker, [{turns: workerTurns}])
    const {env, file, settings} = settingsFor(worker, workerModel.url)
    symlinkSync(join(await installPinned(worker), worker), join(trial.env.PATH, worker))
    // In the settings too, so that claude stays sealed under a client that withholds variables. The key is left out.
    const {ANTHROPIC_API_KEY: _key, ...sealing} = {...env, HTTPS_PROXY: workerModel.url, NO_PROXY: '127.0.0.1'}
    writeSettings(join(trial.env.HOME, file), worker === 'claude' ? {env: sealing} : settings)
    Object.assign(trial.env, env)
    await register(trial)
    await runVendor(trial, [...HEADLESS[vendor], ...flags])
    const last = trial.model.requests.findLast(({toolResults}) => toolResults.length > 0)
    return last?.toolResults ?? []
  }

  it(`gets the answer of a run on ${worker}`, async (trial) => {
    const turns = [omaCall(vendor, 'spawn', task), omaCall(vendor, 'output', {run: 'trial/backend', wait_seconds: 50})]
    const results = await runMainAgent(trial, turns, [trial.writeTurn('count.txt'), {answer: ANSWER}])
    expect(results.at(-1)).to.include(ANSWER)
    expect(trial.read('count.txt')).to.equal('hello\n')
    expect(await trial.oma(['run:output', 'trial'])).to.include({vendor: worker, status: 'completed'})
  })

  if (vendor === 'codex') {
    it('gets a page of a long answer uncut, also with a model that it does not know', async (trial) => {
      const turns = [omaCall(vendor, 'spawn', {...task, scope: null, wait_seconds: 50})]
      const results = await runMainAgent(trial, turns, [{answer: '汉字 "quoted"\n'.repeat(3000)}], '--model=unknown')
      expect(results.at(-1)).to.include('nextOffset').and.not.include('truncated')
    })
  }

  it('leaves its run at work when it exits', async (trial) => {
    const held = {shell: `while [ ! -e '${trial.path('go')}' ]; do sleep 0.1; done`}
    await runMainAgent(trial, [omaCall(vendor, 'spawn', task)], [held, {answer: ANSWER}])
    trial.write('go', '')
    const run = await trial.oma(['run:output', 'trial', '--wait'])
    expectStatus(run, 'completed')
    expect(run.answer).to.equal(ANSWER)
  })
})
