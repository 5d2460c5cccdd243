import fs from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {box, useSandbox} from '../support/sandbox.js'
import {spawnJs, useScriptedVendor} from '../support/scripted.js'
import {fingerprint, link, provision} from './support.js'

const OMAS_OWN = ['oma', '.agents', '.serena']
const LARGE = 201 * 2 ** 20

function addLargeFile(file) {
  box.write({[file]: ''})
  fs.truncateSync(box.path(file), LARGE)
}

describe('ignored files', () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    box.write({
      '.gitignore': '.env*\nbuild/\ndata/\n*.local.*\n*.log\n*.db\n.cache/\nnode_modules/\n',
      '.env': 'A=1\n',
    })
    box.commitAll()
  })

  it('are in the worktree, with their modes, and their links lead there', async () => {
    const files = ['CLAUDE.local.md', '.qwen/.env', '.codebuddy/settings.local.json', "build/it's é.js"]
    box.write(Object.fromEntries([...files, '.cache/x'].map((file) => [file, '{}'])))
    fs.chmodSync(box.path('.env'), 0o600)
    link('.env.link', box.path('.env'))
    const tree = await provision()
    expect([...files, '.cache/x'].filter(tree.has)).to.eql(files)
    expect(fs.statSync(tree.path('.env')).mode & 0o777).to.equal(0o600)
    expect(fs.realpathSync(tree.path('.env.link'))).to.equal(tree.path('.env'))
    expect([tree.status(), tree.notes]).to.eql(['', []])
  })

  it('include empty folders and nested dependencies, and another repository among them is named', async () => {
    const files = ['build/vendor/a.js', 'build/fn/index.js', 'build/fn/node_modules/a/index.js']
    box.write(Object.fromEntries(files.map((file) => [file, ''])))
    fs.mkdirSync(box.path('data/tmp'), {recursive: true})
    box.git('init', '-q', 'data/clone')
    const tree = await provision()
    expect([...files, 'data/tmp'].filter(tree.has)).to.eql([...files, 'data/tmp'])
    expect(tree.notes.join()).to.include('lacks data/clone/')
  })

  it('come back from folders that only have the name of a cache, and stay when they name the worktree', async () => {
    const files = ['build/coverage/rules.js', 'build/vendor/lib.js']
    const run = await spawnJs(
      `for (const file of ${JSON.stringify(files)}) put(file, ''); put('build/paths.txt', cwd); sh('git init -q data/repo')`,
    )
    expect([...files, 'build/paths.txt'].filter(box.exists)).to.eql(files)
    expect(run.notes.filter((note) => note.includes('cannot come back')).join())
      .to.include('build/paths.txt')
      .and.include('data/repo/')
  })

  it('are named when they are too large to copy', async () => {
    addLargeFile('data/large')
    const tree = await provision()
    expect([tree.has('.env'), tree.has('data')]).to.eql([true, false])
    expect(tree.notes.join()).to.match(/lacks data\/.*200 MB.*\.worktreeinclude/)
  })

  it('come back when the agent wrote them, and are in no commit', async () => {
    const run = await spawnJs(
      `put('build/tool.js', 'new'); put('.env', get('.env') + 'B=2'); put('a.txt', '')`,
      '--no-merge',
    )
    expect(box.git('ls-tree', '-r', '--name-only', run.branch)).to.equal('.gitignore\na.txt\n')
    expect(run.notes.join()).to.include('build/tool.js')
    expect(box.exists('build/tool.js')).to.equal(false)
    await box.json(['run:merge', 's'])
    expect([box.read('build/tool.js'), box.read('.env')]).to.eql(['new', 'A=1\nB=2'])
  })

  it("never replace the user's dependencies, caches, logs or database, and nor does what a check writes", async () => {
    const files = ['node_modules/a/index.js', '.cache/x', 'app.log', 'app.db']
    box.write(Object.fromEntries([...files, 'build/out.js'].map((file) => [file, 'mine'])))
    const run = await spawnJs(
      `for (const file of ${JSON.stringify(files)}) put(file, 'theirs')`,
      '--check',
      'echo built > build/out.js',
    )
    expect([...files, 'build/out.js'].map(box.read)).to.eql(Array(5).fill('mine'))
    expect(run.status).to.equal('completed')
    expect(run.notes.join()).to.match(/cannot come back.*app\.db/)
  })

  it('that .worktreeinclude names come past the limit, with a byte order mark and CRLF too', async () => {
    addLargeFile('data/large')
    box.write({
      '.worktreeinclude': '\ufeff# keys\r\n/data/keys/\r\n!data/keys/b\r\ndata/*.pem\r\n',
      'data/keys/a': '',
      'data/c.pem': '',
    })
    const tree = await provision()
    expect(['data/keys/a', 'data/c.pem', 'data/large'].filter(tree.has)).to.eql(['data/keys/a', 'data/c.pem'])
  })

  it('come when .worktreeinclude is not text, and the run says so', async () => {
    box.write({'.worktreeinclude': Buffer.from('\ufeff.env', 'utf16le')})
    box.commitAll()
    expect((await provision()).notes.join()).to.match(/\.worktreeinclude is not UTF-8 text\. Save it/)
  })
})

describe('submodules in a worktree', () => {
  useSandbox()
  useScriptedVendor()
  const gitIn = (folder, ...args) => box.git('-c', 'protocol.file.allow=always', '-C', folder, ...args)

  function repository(name, files) {
    const folder = join(box.base, 'remotes', name)
    box.write(Object.fromEntries(Object.entries(files).map(([file, text]) => [`../remotes/${name}/${file}`, text])))
    gitIn(folder, 'init', '-q')
    gitIn(folder, 'add', '-A')
    gitIn(folder, 'commit', '-qm', 'Start')
    return folder
  }

  beforeEach(() => {
    // `git submodule` is a shell script that needs the system's tools.
    box.env.PATH += ':/usr/bin:/bin'
    const outer = repository('outer', {'outer.txt': 'first', '.gitignore': 'node_modules\n'})
    gitIn(outer, 'submodule', 'add', repository('inner', {'inner.txt': 'inner'}), 'inner')
    gitIn(outer, 'commit', '-qm', 'Add inner')
    box.commitAll()
    for (const path of ['libs/the outer', 'unused']) gitIn('.', 'submodule', 'add', outer, path)
    gitIn('.', 'submodule', 'update', '--init', '--recursive')
    box.write({'libs/the outer/outer.txt': 'never pushed', 'libs/the outer/node_modules/a/index.js': ''})
    gitIn('libs/the outer', 'commit', '-qam', 'Local')
    box.commitAll()
    gitIn('.', 'submodule', 'deinit', '-f', 'unused')
    box.env.PATH = box.bin
    fs.rmSync(join(box.base, 'remotes'), {recursive: true})
  })

  it("has nested ones at the checkout's commit, three at once, without their remotes and without a trace", async () => {
    const before = fingerprint(box.root, OMAS_OWN)
    for (const tree of await Promise.all(Array.from({length: 3}, () => provision()))) {
      expect(tree.notes).to.eql([])
      expect(tree.read('libs/the outer/outer.txt')).to.equal('never pushed')
      expect(tree.read('libs/the outer/inner/inner.txt')).to.equal('inner')
      expect(tree.has('libs/the outer/node_modules/a/index.js')).to.equal(true)
      expect(fs.readdirSync(tree.path('unused'))).to.eql([])
      expect(tree.status()).to.equal('')
    }
    expect(fingerprint(box.root, OMAS_OWN)).to.eql(before)
  })

  it("shows the user's edits in one, and brings the agent's back", async () => {
    const file = 'libs/the outer/inner/inner.txt'
    box.write({[file]: 'edited'})
    await provision({js: `put('${file}', get('${file}') + ' twice'); put('libs/the outer/new.txt', 'new')`})
    expect([box.read(file), box.read('libs/the outer/new.txt')]).to.eql(['edited twice', 'new'])
  })

  it('keeps a stash that the agent leaves in one', async () => {
    const stash = 'git -C "libs/the outer" -c user.name=A -c user.email=a@example.com stash'
    const {notes} = await provision({js: `put('libs/the outer/outer.txt', 'precious'); sh('${stash}')`})
    expect(gitIn('libs/the outer', 'show', `${/refs\/oma\S+/.exec(notes.join(' '))[0]}:outer.txt`)).to.equal('precious')
  })

  it('goes on without one that is damaged', async () => {
    box.write({'libs/the outer/inner/.git': 'gitdir: nowhere'})
    const tree = await provision()
    expect([tree.read('libs/the outer/outer.txt'), tree.changes.files]).to.eql(['never pushed', 0])
  })
})
