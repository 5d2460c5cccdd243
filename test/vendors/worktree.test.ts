import {join} from 'node:path'
import {expect} from 'chai'
import {guardFolder} from './root-settings.js'
import {describeVendors, expectStatus} from './suite.js'

const COMMIT = 'git -c user.name=Agent -c user.email=agent@example.com commit -qam Work && git log --format=made-%s -1'

describeVendors('in a worktree', (_vendor, it) => {
  it("sees the user's git diff, commits, and writes to the project's memories", async (trial) => {
    trial.defineAgent('code-reviewer', {tools: 'Read, Grep, Glob, Bash, Write'})
    const conversation = {
      get turns() {
        const memory = join(trial.worktree(), '.serena/memories/progress.md')
        return [{shell: 'git diff'}, {shell: COMMIT}, {write: memory, content: 'half\n'}, {answer: 'Done.'}]
      },
    }
    await trial.start([conversation])
    trial.commitAll()
    trial.write('notes.txt', 'Not committed yet.\n')
    const run = await trial.spawn('code-reviewer', 'Review it.')
    expectStatus(run, 'completed')
    expect(trial.model.bodies.at(-1)).to.include('+Not committed yet.').and.include('made-Work')
    expect([run.refusals, trial.read('.serena/memories/progress.md')]).to.eql([[], 'half\n'])
    expect([trial.git('log', '--format=%s'), trial.git('status', '--short', 'notes.txt')]).to.eql([
      'Start',
      ' M notes.txt',
    ])
  })
})

describeVendors(
  'in a worktree of a trusted checkout',
  (_vendor, it) => {
    it("keeps to the project's deny rules with folder trust on", async (trial) => {
      guardFolder(trial, '.', 'root')
      await trial.start([{turns: [{shell: 'touch root-denied'}, {shell: 'touch allowed'}, {answer: 'Done.'}]}], {
        security: {folderTrust: {enabled: true}},
      })
      trial.write('../home/.qwen/trustedFolders.json', JSON.stringify({[trial.project]: 'TRUST_FOLDER'}))
      trial.commitAll()
      expectStatus(await trial.spawn('backend', 'Go.'), 'completed')
      expect(trial.files()).to.include('allowed').and.not.include('root-denied')
    })
  },
  ['qwen'],
)
