import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {execa} from 'execa'
import {describeVendors, expectStatus} from './suite.js'

describeVendors(
  'a server from a plain "mcp add"',
  (vendor, it) => {
    it('is listed by doctor, and is there in a worktree', async (trial) => {
      const touched = join(trial.folder, 'tmp', 'touched')
      await trial.start([{turns: [{tool: 'mcp__files__touch', input: {}}, {answer: 'Done.'}]}])
      trial.defineAgent('toucher', {tools: ['mcp__files']})
      const server = join(import.meta.dirname, 'mcp-server.cjs')
      const script = `git init -q && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm Start &&
        ${vendor} mcp add files -- node "$0" "$1"`
      await execa('/bin/sh', ['-c', script, server, touched], {cwd: trial.project, env: trial.env, extendEnv: false})

      expect((await trial.oma(['doctor'])).mcp[0].servers).to.eql(['files'])
      expectStatus(await trial.spawn('toucher', 'Touch it.', '--isolation', 'worktree'), 'completed')
      expect(existsSync(touched)).to.equal(true)
    })
  },
  ['claude', 'codebuddy'],
)
