import fs from 'node:fs'
import {expect} from 'chai'
import {literally} from '../sandbox/support.js'
import {box, eventually, useSandbox} from '../support/sandbox.js'
import {planJs, spawnJs, useScriptedVendor} from '../support/scripted.js'

const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n'
const GIT = 'git -c user.name=Agent -c user.email=agent@example.com'
/** Reads first and writes once all have read, as two agents do that work at the same time. */
const slowEdit = (file, from, to) =>
  `const text = get('${file}'); put('${box.notes}/read-${to}', ''); await until('go'); put('${file}', text.replace('${from}', '${to}'))`

async function letGoAfter(...words) {
  await eventually(() => words.every((word) => box.exists(`../notes/read-${word}`)))
  box.release('go')
}

describe('with default settings, an agent', () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    box.write({'a.txt': LINES, 'common/types.txt': LINES, 'api/x': '', 'web/x': '', '.gitignore': '.env\n'})
    box.commitAll()
  })

  describe('beside others', () => {
    it('in its own workspace loses no edit to a shared package', async () => {
      const plan = planJs([
        {workspace: 'api', js: slowEdit('../common/types.txt', '1', 'api')},
        {workspace: 'web', js: slowEdit('../common/types.txt', '8', 'web')},
      ])
      await letGoAfter('api', 'web')
      expect((await plan).ok).to.equal(true)
      expect(box.read('common/types.txt')).to.equal(LINES.replace('1', 'api').replace('8', 'web'))
    })

    it("overwrites no edit of another command's", async () => {
      const runs = Promise.all([spawnJs(slowEdit('a.txt', '1', 'one')), spawnJs(slowEdit('a.txt', '1', 'uno'))])
      await letGoAfter('one', 'uno')
      expect((await runs).map(({reason}) => reason)).to.have.members([null, 'conflict'])
    })

    it("answers neither for a sibling's half-done edit nor for the user's edit outside its scope", async () => {
      const plan = planJs([
        {
          js: `put('web/x', 'BROKEN'); put('${box.notes}/read-broken', ''); await until('checked'); put('web/x', 'fine')`,
        },
        {
          js: slowEdit('api/x', '', 'mine'),
          scope: ['api/**'],
          check: `test "$(cat web/x)" != BROKEN && echo > ${box.notes}/checked`,
        },
      ])
      await eventually(() => box.calls().length === 2)
      box.write({'a.txt': 'by the user'})
      await letGoAfter('broken', 'mine')
      expect((await plan).runs.map(({status, attempts}) => `${status} ${attempts}`)).to.eql([
        'completed 1',
        'completed 1',
      ])
    })

    it("has a diff that takes out only its own changes, and not the user's", async () => {
      const run = spawnJs(slowEdit('a.txt', '1', 'agent'))
      await eventually(() => box.calls().length === 1)
      box.write({'api/x': 'user'})
      await letGoAfter('agent')
      await run
      await box.shell('oma run:diff s | git apply --reverse')
      expect([box.read('a.txt'), box.read('api/x')]).to.eql([LINES, 'user'])
    })

    it('outside git waits for a writer in the same or a nested folder, also of another command', async () => {
      fs.rmSync(box.path('.git'), {recursive: true})
      const first = spawnJs(slowEdit('api/x', '', 'first'), '-w', '.')
      await eventually(() => box.calls().length === 1)
      const second = box.oma(['agent:spawn', 'qa', `js put('x', get('x') + ' second')`, '-w', 'api'])
      await eventually(() => second.soFar().includes('Waiting for another run'))
      box.release('go')
      await Promise.all([first, second])
      expect(box.read('api/x')).to.equal('first second')
    })
  })

  describe('that uses git', () => {
    const VIEW = 'git status --short --branch; git diff; git diff --cached; git log --oneline --decorate'
    const usersState = async () =>
      (await box.shell(`git diff; git diff --cached; git stash list; git log; cat .git/config .env draft.txt`)).stdout

    beforeEach(() => {
      box.git('branch', '-m', 'main')
      box.git('switch', '-qc', 'feature')
      box.write({'web/x': 'stashed'})
      box.git('stash')
      box.write({'api/x': 'staged'})
      box.git('add', '.')
      box.write({'a.txt': 'edited\n', 'draft.txt': 'untracked', '.env': 'KEY=1'})
    })

    it('sees what the user sees', async () => {
      const {stdout} = await box.shell(VIEW)
      expect((await spawnJs(`return sh('${VIEW}')`)).answer.trim()).to.equal(stdout.trim())
    })

    for (const [command, reason] of Object.entries({
      'reset --hard': 'conflict',
      'clean -fdx': 'conflict',
      'checkout main -- .': 'conflict',
      'stash -u': 'conflict',
      'stash pop || true': null,
      'config core.hooksPath /dev/null': null,
      'branch -D main': null,
    })) {
      it(`takes nothing of the user's with "git ${command}"`, async () => {
        const before = await usersState()
        const run = await spawnJs(`sh('${GIT} ${command}')`)
        expect(run.reason, run.message).to.equal(reason)
        expect(await usersState()).to.equal(before)
        expect(box.git('branch', '--list', 'main')).to.include('main')
      })
    }

    for (const command of ['reset --hard', 'checkout -- a.txt', 'stash']) {
      for (const [place, edit] of Object.entries({'next to': `+ 'agent'`, 'far from': `.replace('1', 'agent')`})) {
        it(`is not merged after "git ${command}" and an edit ${place} the user's`, async () => {
          box.git('reset', '-q', '--hard')
          box.write({'a.txt': `${LINES}user\n`})
          const run = await spawnJs(`sh('${GIT} ${command}'); put('a.txt', get('a.txt')${edit})`)
          expect([run.reason, box.read('a.txt')]).to.eql(['conflict', `${LINES}user\n`])
        })
      }
    }

    it("may rewrite the user's uncommitted line", async () => {
      box.write({'a.txt': `${LINES}user\n`})
      await spawnJs(`sh('git status'); put('a.txt', get('a.txt').replace('user', 'mended'))`)
      expect(box.read('a.txt')).to.equal(`${LINES}mended\n`)
    })

    it("gets the user's version of a changed file outside a sparse checkout", async () => {
      box.git('sparse-checkout', 'set', 'api')
      box.write({'common/types.txt': 'user\n'})
      await spawnJs(`sh('git sparse-checkout add common'); put('common/types.txt', get('common/types.txt') + 'agent')`)
      expect(box.read('common/types.txt')).to.equal('user\nagent')
    })

    it('finds files that are only intended for adding, symbolic refs and relative remotes', async () => {
      box.git('clone', '-q', '--bare', '.', '../remote.git')
      box.git('remote', 'add', 'origin', '../remote.git')
      box.git('fetch', '-q')
      box.git('remote', 'set-head', 'origin', 'main')
      box.git('add', '-N', 'draft.txt')
      const view = 'git diff --stat; git symbolic-ref refs/remotes/origin/HEAD; git ls-remote --heads origin'
      expect((await spawnJs(`return sh('${view}')`)).answer.trim()).to.equal((await box.shell(view)).stdout.trim())
    })

    for (const [place, command] of Object.entries({
      'a stash': `${GIT} stash push -q -- web/x`,
      'a commit that it moves away from': `git switch -qc side; ${GIT} commit -qm Work web/x; git switch -q feature`,
    })) {
      it(`has the work kept and named that it leaves in ${place}`, async () => {
        const {notes} = await spawnJs(`put('web/x', 'precious'); sh('${command}')`)
        box.git('gc', '-q', '--prune=now')
        expect(box.git('show', `${/refs\/oma\/kept\/\S+/.exec(notes.join(' '))[0]}:web/x`)).to.equal('precious')
      })
    }

    it('brings back only its own changes from a branch that is ahead', async () => {
      box.git('worktree', 'add', '-q', '-b', 'ahead', '../ahead')
      box.git('-C', '../ahead', 'rm', '-q', 'common/types.txt')
      box.git('-C', '../ahead', 'commit', '-qm', 'Ahead')
      const run = await spawnJs(
        `sh('git switch -q ahead'); put('new.txt', 'x'); sh('git add new.txt; ${GIT} commit -qm New new.txt')`,
      )
      expect([run.changes.files, box.read('new.txt'), box.read('common/types.txt')]).to.eql([1, 'x', LINES])
    })

    it("leaves the user's other files off its branch, and its answer out of git", async () => {
      const {branch} = await spawnJs(`put('new.txt', 'x'); sh('git add -A; ${GIT} commit -qm All')`, '--no-merge')
      expect(box.git('log', '--format=', '--name-only', `HEAD..${branch}`)).to.equal('new.txt\n')
      expect(box.git('add', '-A', '--dry-run')).not.to.match(/\.serena|\.agents/)
    })
  })

  describe('in a worktree', () => {
    it('is given paths of the checkout as paths of the worktree, and so are its checks', async () => {
      const run = await spawnJs(
        `put('${box.path('a.txt')}', 'BROKEN')`,
        '--check',
        `test "$(cat ${box.path('a.txt')})" != BROKEN`,
        '--repairs',
        '0',
      )
      expect([run.reason, box.read('a.txt')]).to.eql(['check', LINES])
    })

    it("has checks that name the checkout in any of the shell's ways run on its own files", async () => {
      for (const link of [`${box.home}/my shop`, `${box.base}/link`]) fs.symlinkSync(box.root, link)
      const checks = ['~/my\\ shop', '"$HOME/my shop"', `${box.base}/link`].flatMap((path) => [
        '--check',
        `test -e ${path}/new.txt`,
      ])
      const run = await box.json(['agent:spawn', 'qa', `js put('new.txt', '')`, ...checks], {
        env: {PWD: `${box.home}/my shop`},
      })
      expect(run.checks.map(({status}) => status)).to.eql(['pass', 'pass', 'pass'])
    })

    const toolCall = (name, input) =>
      `await print({type: 'assistant', session_id: 's', message: {content: [{type: 'tool_use', id: '1', name: '${name}', input: ${input}}]}})`

    it('and without a sandbox, fails when its editing tool writes to the checkout', async () => {
      const path = literally(box.path('a.txt'))
      const run = await spawnJs(`${toolCall('Write', `{file_path: ${path}}`)}; put(${path}, 'x'); put('b.txt', '')`)
      expect([run.reason, run.sandboxed, box.exists('b.txt')]).to.eql(['conflict', false, false])
      expect(run.message).to.include('edited a.txt in the checkout itself')
    })

    it('and without a sandbox, has the files named that its commands may have written there', async () => {
      const [written, read] = [box.path('a.txt'), box.path('api/x')]
      const command = literally(`cat ${read} > ${written}`)
      const run = await spawnJs(`${toolCall('Bash', `{command: ${command}}`)}; sh(${command})`)
      expect(run.notes.join()).to.include('named a.txt in the checkout')
    })

    it('shares the memories with the project while it runs', async () => {
      const run = spawnJs(
        `put('.serena/memories/progress.md', 'half'); await until('go'); return get('.serena/memories/reply.md')`,
      )
      await eventually(() => box.exists('.serena/memories/progress.md'))
      box.write({'.serena/memories/reply.md': 'go on'})
      box.release('go')
      expect((await run).answer).to.equal('go on')
    })

    it('can call oma, whose work lands in that worktree and is recorded in the project', async () => {
      box.write({'../notes/inner.md': `js put('inner.txt', 'inner')`})
      const run = await spawnJs(
        `sh('oma memory:init; oma agent:spawn pm ${box.notes}/inner.md inner'); return get('inner.txt')`,
        '--check',
        'oma agent:spawn pm "js return 1" checking',
      )
      expect([run.status, run.answer, box.read('inner.txt')], run.message).to.eql(['completed', 'inner', 'inner'])
      const {runs} = await box.json(['run:list'])
      expect(runs.map(({id, status}) => `${id} ${status}`)).to.have.members([
        's/qa completed',
        'inner/pm completed',
        'checking/pm completed',
      ])
      expect(box.exists('.serena/memories/task-board.md')).to.equal(true)
    })
  })
})
