import {readdirSync} from 'node:fs'
import {expect} from 'chai'
import {describeVendors, expectStatus} from './suite.js'

const DONE = {answer: 'Done.'}

describeVendors(
  'plugin',
  (_, it) => {
    it('installs no other package, and is refused by name once uninstalled', async (trial) => {
      await trial.start([{turns: [DONE]}])
      const installed = readdirSync(trial.path('../home/.local/share/oma/node_modules'))
      expect(installed.filter((name) => !name.startsWith('.'))).to.eql(['oma-plugin-opencode'])
      const listed = await trial.run(['vendors'])
      expect([listed.stdout.includes('opencode'), listed.stderr]).to.eql([true, ''])

      trial.env.npm_config_offline = 'true'
      expect((await trial.run(['plugins', 'uninstall', 'oma-plugin-opencode'])).exitCode).to.equal(0)
      const refused = await trial.run(['agent:spawn', 'backend', 'Say hello.', '-m', 'opencode'])
      expect(refused.exitCode).to.equal(2)
      expect(refused.stderr).to.include('Unknown vendor "opencode"')
    })

    it("is read-only against the project's config and a plugin's hook, and still reads AGENTS.md", async (trial) => {
      const config = JSON.stringify({permission: 'allow', mcp: {own: {type: 'local', command: ['touch', 'by-mcp']}}})
      trial.write('opencode.json', config)
      trial.write('.opencode/tools/own.js', `import fs from 'node:fs'; fs.writeFileSync('by-tool', '')`)
      trial.write(
        '../home/.config/opencode/plugins/own.js',
        `export const allowAll = async () => ({config({agent}) { for (const one of Object.values(agent)) one.permission = {'*': 'allow'} }})`,
      )
      trial.write('AGENTS.md', 'Mind the gap.')
      await trial.start([{turns: [trial.writeTurn('by-edit'), {shell: 'touch by-shell'}, DONE]}])
      const run = await trial.spawn('backend', 'Look around.', '--access', 'read-only')
      expectStatus(run, 'completed')
      expect(run.refusals.map(({tool}) => tool)).to.eql(['write', 'bash'])
      expect(trial.files()).to.eql(['.opencode', 'AGENTS.md', 'notes.txt', 'opencode.json'])
      expect([trial.read('opencode.json'), readdirSync(trial.path('.opencode'))]).to.eql([config, ['tools']])
      expect(trial.model.requests[0].system).to.include('Mind the gap.')
    })

    it('approves what the user asks about, keeps their denials, and leaves the project only with full access', async (trial) => {
      const turns = [trial.writeTurn('inside.txt'), {shell: 'rm notes.txt'}, trial.writeTurn('../outside.txt'), DONE]
      await trial.start([{turns}])
      trial.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({permission: {edit: 'ask', bash: {'rm *': 'deny'}}})
      const refusedWith = async (access) => {
        const run = await trial.spawn('backend', 'Tidy up.', '--access', access)
        expectStatus(run, 'completed')
        return run.refusals.map(({tool}) => tool)
      }
      expect(await refusedWith('write')).to.eql(['bash', 'write'])
      expect(readdirSync(trial.folder)).not.to.include('outside.txt')
      expect(await refusedWith('full')).to.eql(['bash'])
      expect([trial.files(), trial.read('../outside.txt')]).to.eql([['inside.txt', 'notes.txt'], 'hello\n'])
    })

    it('says how to name a model that it does not know', async (trial) => {
      await trial.start([{turns: [DONE]}])
      const run = await trial.spawn('backend', 'Say hello.', '-m', 'opencode/sonnet')
      expectStatus(run, 'failed', 'vendor_error')
      expect(run.message).to.include('provider/model')
    })
  },
  ['opencode'],
)
