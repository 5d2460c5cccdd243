import {expect} from 'chai'
import {describeVendors, expectStatus} from './suite.js'

/** What reaches the model server, after the vendor has resolved oma's name for its cheap model. */
const ROUTING_MODEL = {claude: /haiku/, codebuddy: /^fast-model$/, codex: /luna/, gemini: /flash/, qwen: /^scripted$/}

describeVendors(
  'delegation',
  (vendor, it) => {
    it('has the cheap model choose without writing, and asks again for an answer that cannot be read', async (trial) => {
      trial.defineAgent('postmaster', {persona: 'You look after the mail.'})
      await trial.start(
        [
          {when: 'could not be read', turns: [{answer: '```yaml\nagent: postmaster\n```'}]},
          {when: 'Which of these agents', turns: [trial.writeTurn('by-router.txt'), {answer: 'Perhaps frontend.'}]},
          {turns: [{answer: 'SPF was missing.'}]},
        ],
        vendor === 'gemini' ? {model: {name: 'gemini-2.5-pro'}} : {},
      )
      const run = await trial.oma(['agent:delegate', 'Our mails land in spam', '--session', 'trial'])
      expectStatus(run, 'completed')
      expect(run).to.include({agent: 'postmaster', answer: 'SPF was missing.'})
      expect(trial.files()).to.eql(['notes.txt'])

      const asked = trial.model.requests.filter(({user}) => user.join().includes('- postmaster: For a test.'))
      for (const {model} of asked) expect(model).to.match(ROUTING_MODEL[vendor])
      expect(asked.at(-1).assistant.join()).to.include('Perhaps frontend.')
    })
  },
  ['claude', 'codebuddy', 'codex', 'gemini', 'qwen'],
)
