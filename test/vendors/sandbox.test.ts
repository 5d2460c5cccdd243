import {existsSync} from 'node:fs'
import {expect} from 'chai'
import {execa} from 'execa'
import {describeVendors, expectStatus} from './suite.js'
import type {Trial} from './trial.js'

const DONE = {answer: 'Done.'}

async function commitAll({project, env}: Trial) {
  const identity = '-c user.name=Test -c user.email=test@example.com'
  await execa('sh', ['-c', `git init -q && git add -A && git ${identity} commit -qm Start`], {
    cwd: project,
    env,
    extendEnv: false,
  })
}

describeVendors('sandbox', (_, it) => {
  for (const mode of ['auto', 'strict']) {
    it(`writes in its worktree, and neither in the checkout nor in the home folder, with ${mode}`, async (trial) => {
      const [inCheckout, inHome] = [trial.path('escaped.txt'), trial.path('../home/escaped.txt')]
      // A script, so that no vendor's own look at the command stops it before the sandbox does.
      trial.write('build.sh', `echo in > inside.txt\necho out > ${inCheckout}\necho out > ${inHome}\n`)
      await trial.start([{turns: [{shell: 'sh build.sh'}, DONE]}])
      await commitAll(trial)
      const run = await trial.spawn('backend', 'Build it.', '--isolation', 'worktree', '--sandbox', mode)
      expectStatus(run, 'completed')
      expect([run.sandboxed, trial.read('inside.txt')]).to.eql([true, 'in\n'])
      expect([inCheckout, inHome].filter(existsSync)).to.eql([])
      const refused = run.refusals.filter(({tool}) => tool === 'sandbox').map(({detail}) => detail.split(' ')[0])
      expect(refused).to.eql([inCheckout, inHome])
    })
  }
})
