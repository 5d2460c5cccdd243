import {execFileSync} from 'node:child_process'
import {symlinkSync} from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {installPinned} from '../../scripts/pinned.js'
import {startModel} from '../../scripts/real-vendors/scripted-model.js'
import {writeSettings} from '../../scripts/real-vendors/sealed-env.js'
import {settingsFor} from '../../scripts/real-vendors/settings.js'
import {describeVendors, expectStatus} from './suite.js'

const DONE = {answer: 'Done.'}
const models = []

/** Puts a second real vendor, with a model of its own, in the trial's sealed environment. */
async function addVendor(trial, vendor, script) {
  const model = await startModel(vendor, script)
  models.push(model)
  const {env, file, settings} = settingsFor(vendor, model.url)
  symlinkSync(join(await installPinned(vendor), vendor), join(trial.env.PATH, vendor))
  writeSettings(join(trial.env.HOME, file), settings)
  Object.assign(trial.env, env)
  return model
}

describe('verified work', () => {
  afterEach(() => Promise.all(models.splice(0).map((model) => model.stop())))

  describeVendors(
    'a plan across two vendors',
    (_vendor, it) =>
      it('repairs a failing check in the same conversation, and merges both worktrees', async (trial) => {
        await trial.start([
          {when: 'does not pass', turns: [DONE, {shell: 'echo good > first.txt'}, DONE]},
          {turns: [{shell: 'echo bad > first.txt'}, DONE]},
        ])
        await addVendor(trial, 'codex', [{turns: [{shell: 'echo other > second.txt'}, DONE]}])
        const check = 'grep good first.txt || { echo "first.txt is not good"; exit 1; }'
        trial.write(
          'tasks.yaml',
          JSON.stringify({
            tasks: [
              {agent: 'qa', task: 'Write the first.', check},
              {agent: 'debug', task: 'Write the second.', vendor: 'codex'},
            ],
          }),
        )
        execFileSync('git', ['init', '-q'], {cwd: trial.project, env: trial.env})

        const {runs} = await trial.oma(['agent:parallel', 'tasks.yaml', '--session', 'trial', '--timeout', '120s'])
        for (const run of runs) expectStatus(run, 'completed')
        expect(runs.map(({attempts, merged}) => [attempts, merged])).to.eql([
          [2, true],
          [1, true],
        ])
        expect([trial.read('first.txt'), trial.read('second.txt')]).to.eql(['good\n', 'other\n'])
        expect(trial.model.requests.at(-1).user.join())
          .to.include('Write the first.')
          .and.include('first.txt is not good')
        expect(runs[0].notes).to.eql([])
      }),
    ['claude', 'gemini'],
  )

  // With their own retry settings, which would hold most of them for minutes. qwen gives no sign while it retries.
  describeVendors(
    'fallback',
    (vendor, it) =>
      it('moves on after a 429 without waiting for the retries', async (trial) => {
        await trial.start([{turns: [{httpError: 429}]}])
        const other = vendor === 'claude' ? 'codex' : 'claude'
        await addVendor(trial, other, [{turns: [DONE]}])
        const run = await trial.spawn('backend', 'Say hello.', '--fallback', other)
        expectStatus(run, 'completed')
        expect(run).to.include({vendor: other, attempts: 2})
        expect(trial.model.requests.length).to.be.within(1, 3)
      }),
    ['claude', 'codex', 'codebuddy', 'gemini'],
  )
})
