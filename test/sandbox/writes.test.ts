import fs from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {box, eventually, VENDOR_CONFIG} from '../support/sandbox.js'
import {planJs, spawnJs} from '../support/scripted.js'
import {configure, literally, tryWrites, useBubblewrap, written} from './support.js'

const inHome = (name) => join(box.home, name)
const WORKTREE = ['--isolation', 'worktree']

describe('writes in the sandbox', () => {
  useBubblewrap()

  it('arrive in the worktree, the temp folder and the caches, and nowhere else', async () => {
    const allowed = ['b.txt', join(box.tmp, 't'), inHome('.cache/tool/c'), inHome('.npm/n'), inHome('.claude/s')]
    const run = await spawnJs(tryWrites(...allowed, box.path('a.txt'), inHome('h'), inHome('.bashrc')), ...WORKTREE)
    expect(written(run)).to.eql(allowed)
    expect([run.sandboxed, box.read('a.txt'), box.read('b.txt')]).to.eql([true, 'a\n', 'x'])
  })

  it("do not reach another task's worktree", async () => {
    const first = spawnJs(`await until('go')`, ...WORKTREE)
    const {cwd} = await eventually(() => box.calls()[0])
    expect(written(await spawnJs(tryWrites(join(cwd, 'theirs.txt'), 'own.txt'), ...WORKTREE))).to.eql(['own.txt'])
    box.release('go')
    await first
  })

  it('reach the whole repository from a workspace in place, where git can commit', async () => {
    box.write({'apps/api/index.js': ''})
    const commit = 'git add -A && git -c user.name=A -c user.email=a@example.com commit -qm Inside'
    const js = `put('../../top.txt', 'x'); fs.renameSync('index.js', '../../moved.js'); sh('${commit}'); ${tryWrites(inHome('h'))}`
    expect(written(await spawnJs(js, '--isolation', 'none', '-w', 'apps/api'))).to.eql([])
    expect(box.git('show', '--name-only', '--format=%s'))
      .to.include('Inside')
      .and.include('top.txt')
  })

  it("let git commit in place in the user's own linked worktree", async () => {
    box.git('worktree', 'add', '-q', '../home/linked', '-b', 'linked')
    fs.renameSync(box.path('.git'), inHome('main.git'))
    fs.writeFileSync(inHome('linked/.git'), `gitdir: ${inHome('main.git/worktrees/linked')}\n`)
    const js = `js return sh('git -c user.name=A -c user.email=a@example.com commit --allow-empty -m Inside')`
    const run = await box.json(['agent:spawn', 'qa', js, '--isolation', 'none'], {cwd: '../home/linked'})
    expect([run.sandboxed, run.answer]).to.satisfy(([sandboxed, answer]) => sandboxed && answer?.includes('Inside'))
  })

  it("follow the variables of caches and vendors, and the config's writable, also to new folders", async () => {
    configure({sandbox: {writable: ['~/data/new', 'shared']}, env: {GOCACHE: '$HOME/go-cache'}})
    const env = {CARGO_HOME: inHome('rust'), XDG_CACHE_HOME: inHome('xdg'), CLAUDE_CONFIG_DIR: inHome('work-login')}
    const allowed = [...Object.values(env), inHome('data/new'), inHome('go-cache'), box.path('shared')].map(
      (folder) => `${folder}/f`,
    )
    const prompt = `js ${tryWrites(...allowed, inHome('data/f'), inHome('.claude/f'))}`
    expect(written(await box.json(['agent:spawn', 'qa', prompt, ...WORKTREE], {env}))).to.eql(allowed)
  })

  it('reach the cache of a tool that the project uses, and leave no folder for any other tool', async () => {
    box.write({gradlew: ''})
    expect(written(await spawnJs(tryWrites(inHome('.gradle/f'), inHome('.m2/f'))))).to.eql([inHome('.gradle/f')])
    expect(fs.readdirSync(box.home)).not.to.include.any.members(['.m2', '.cargo', 'go', '.codex'])
  })

  it("are not widened by a task's variables", async () => {
    const env = {CARGO_HOME: box.home, TMPDIR: box.root, CLAUDE_CONFIG_DIR: box.home, OMA_SANDBOX: 'off'}
    const js = tryWrites(inHome('h'), box.path('a.txt'))
    const {runs} = await planJs([{js, env, check: `! (echo > ${inHome('h')})`}], ...WORKTREE)
    expect(written(runs[0])).to.eql([])
  })

  describe("of a vendor's state", () => {
    it('can refresh a token by a rename', async () => {
      box.write({'../home/.claude/.credentials.json': 'old'})
      await spawnJs(
        `const file = env.HOME + '/.claude/.credentials.json'; put(file + '.tmp', 'new'); fs.renameSync(file + '.tmp', file)`,
      )
      expect(box.read('../home/.claude/.credentials.json')).to.equal('new')
    })

    it("reach a file in the home folder whole at the end, and never over someone else's change", async () => {
      const FILE = '../home/.claude.json'
      for (const [meanwhile, expected] of [
        ['old', 'by the run'],
        ['by the user', 'by the user'],
      ]) {
        box.write({[FILE]: 'old'})
        const run = spawnJs(
          `put(env.HOME + '/.claude.json', 'by the run'); put('${box.notes}/at ${meanwhile}', ''); await until('${meanwhile}')`,
        )
        await eventually(() => box.exists(`../notes/at ${meanwhile}`))
        expect(box.read(FILE)).to.equal('old')
        box.write({[FILE]: meanwhile})
        box.release(meanwhile)
        await run
        expect(box.read(FILE)).to.equal(expected)
      }
    })

    it('reach the folder of isolation_env', async () => {
      box.write({[VENDOR_CONFIG]: `vendors: {claude: {isolation_env: "APART=${inHome('apart-$$')}"}}`})
      expect(await spawnJs(`put(env.APART + '/f', 'x')`)).to.include({status: 'completed', sandboxed: true})
    })

    it('reach the usual places when the vendor declares none, but no file or credential of the user', async () => {
      box.write({
        [VENDOR_CONFIG]: 'vendors: {mine: {command: claude-like}}',
        '../home/.brand/login': '',
        '../home/.ssh/config': '',
        '../home/papers/a': '',
      })
      fs.copyFileSync(join(box.bin, 'claude'), join(box.bin, 'claude-like'))
      const allowed = ['.mine/f', '.brand/f', '.config/x/f', '.local/share/x/f'].map(inHome)
      const refused = ['h', 'papers/a', '.ssh/config'].map(inHome)
      const js = tryWrites(...allowed, ...refused).replace('return', `put('${box.notes}/could',`)
      await spawnJs(`${js})`, '-m', 'mine')
      expect(JSON.parse(box.read('../notes/could'))).to.eql(allowed)
    })
  })

  describe('that are refused', () => {
    const detailsOf = (run) => run.refusals.filter(({tool}) => tool === 'sandbox').map(({detail}) => detail)

    it("are listed once from a tool's result and from a check, with the setting that allows them", async () => {
      const result = `{type: 'user', session_id: 's', message: {content: [{type: 'tool_result', content: error.message}]}}`
      const js = `try { put(${literally(box.path('a.txt'))}, 'x') } catch (error) { await print(${result}) }`
      box.write({'../notes/repair.js': js})
      const run = await spawnJs(js, ...WORKTREE, '--repairs', '1', '--check', 'echo > $HOME/report.txt')
      expect([run.reason, run.attempts]).to.eql(['check', 2])
      expect(detailsOf(run)).to.eql([
        `${box.path('a.txt')} is in the checkout, which is read-only from a worktree. To work there, use --isolation none.`,
        `${inHome('report.txt')} is read-only. To allow it, add ${box.home} to sandbox.writable in the config.`,
      ])
    })

    it('are not made up from talk about the error, or from a path that the sandbox allows', async () => {
      const run = await spawnJs(
        `return 'Handle a Read-only file system. cannot create ${box.tmp}/a: Read-only file system'`,
      )
      expect([run.status, run.refusals]).to.eql(['completed', []])
    })

    it('include those of the checks of a later merge', async () => {
      await spawnJs(`put('b.txt', 'b')`, '--no-merge', '--check', 'test ! -e moved.txt || echo > $HOME/h')
      box.write({'moved.txt': ''})
      expect(await box.json(['run:merge', 's'])).to.include({code: 'check'})
      expect(fs.existsSync(inHome('h'))).to.equal(false)
      expect(detailsOf(await box.json(['run:output', 's/qa']))).to.have.length(1)
    })
  })
})
