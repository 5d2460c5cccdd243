import fs from 'node:fs'
import {dirname} from 'node:path'
import {expect} from 'chai'
import {box, eventually, useSandbox} from '../support/sandbox.js'
import {planJs, spawnJs, useScriptedVendor} from '../support/scripted.js'
import {provision} from './support.js'

const configure = (worktree) => box.write({'.agents/oma-config.yaml': JSON.stringify({worktree})})
const warmWorktrees = () => fs.readdirSync(dirname(box.calls()[0].cwd)).filter((name) => /^\d+$/.test(name))

async function threeAtOnce() {
  const before = box.calls().length
  const plan = planJs(Array(3).fill({js: `await until('go')`}))
  await eventually(() => box.calls().length === before + 3)
  box.release('go')
  await plan
}

describe('warm worktrees', () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    box.write({'a.txt': 'a\n', 'lib/b.txt': 'b\n', '.gitignore': '.env\nbuild/\n', '.env': 'mine'})
    box.commitAll()
  })

  it('lie below no folder whose name starts with a dot, and outside the repository', async () => {
    const {worktree} = await provision()
    expect(worktree).not.to.include('/.').and.not.include(box.root)
  })

  it('serve the next command, with nothing of what an unmerged task left', async () => {
    const look =
      `return [sh('git status --short --ignored; git stash list; git branch; git config --get-regexp alias || true'),
      get('a.txt'), get('.env'), fs.statSync('lib/b.txt').mode, fs.readdirSync('.'), fs.readdirSync('lib')].join()`.replace(
        '\n',
        '',
      )
    const mess =
      `put('a.txt', 'x'); sh('git -c user.name=a -c user.email=a@b.c stash; git branch side; git config alias.x y; git init -q lib');
      put('a.txt', 'y'); put('.env', 'theirs'); put('build/x', ''); put('new/x', ''); fs.chmodSync('lib/b.txt', 0o600)`.replace(
        '\n',
        '',
      )
    const fresh = await spawnJs(look)
    expect((await spawnJs(mess, '--no-merge')).status).to.equal('completed')
    expect((await spawnJs(look)).answer.replace(/.*oma\/s\/.*\n/, '')).to.equal(fresh.answer)
    expect(warmWorktrees()).to.eql(['1'])
  })

  it('are not held by work that waits on its branch', async () => {
    const {runs} = await planJs(
      ['a', 'b', 'c'].map((id) => ({id, js: `put('${id}.new', '')`})),
      '--no-merge',
      '-j',
      '1',
    )
    expect(runs.map(({worktree, branch}) => [worktree, branch])).to.eql(
      ['a', 'b', 'c'].map((id) => [null, `oma/s/${id}`]),
    )
    expect(warmWorktrees()).to.eql(['1'])
  })

  it('stay only up to worktree.keep', async () => {
    configure({keep: 1})
    await threeAtOnce()
    expect(warmWorktrees()).to.have.length(1)
  })

  it('are shown with their size by cleanup, which removes them only on a yes', async () => {
    await threeAtOnce()
    expect((await box.oma(['cleanup'])).stdout).to.match(/3 idle worktrees in .*\(\d+ MB\)/)
    expect(warmWorktrees()).to.have.length(3)
    await box.json(['cleanup', '--yes'])
    await eventually(() => fs.readdirSync(dirname(box.calls()[0].cwd)).length === 0)
  })

  it('are made anew when the user has deleted them', async () => {
    const {worktree} = await provision()
    fs.rmSync(worktree, {recursive: true})
    expect((await provision()).read('a.txt')).to.equal('a\n')
  })

  it('run worktree.setup for each task, and merge nothing that it made', async () => {
    configure({setup: 'echo $OMA_TASK > generated.txt; echo x > .env'})
    const {runs} = await planJs(
      ['a', 'b'].map((id) => ({id, js: `return get('generated.txt').trim()`})),
      '-j',
      '1',
    )
    expect(runs.map(({answer}) => answer)).to.eql(['a', 'b'])
    expect([box.exists('generated.txt'), box.read('.env')]).to.eql([false, 'mine'])
  })

  it("merge the agent's edit to a file that worktree.setup made", async () => {
    configure({setup: 'echo made > config.json'})
    await spawnJs(`put('config.json', get('config.json') + 'edited')`)
    expect(box.read('config.json')).to.equal('made\nedited')
  })

  it('start no agent when worktree.setup fails', async () => {
    configure({setup: 'echo no database; exit 3'})
    const run = await spawnJs('')
    expect([run.status, box.calls()]).to.eql(['failed', []])
    expect(run.message).to.include('no database').and.include('worktree.setup')
  })
})
