import fs from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {box, useSandbox} from '../support/sandbox.js'
import {fingerprint, link, provision} from './support.js'

describe('.worktreeinclude', () => {
  useSandbox()

  it('starts no command for a project with nothing to provide', async () => {
    box.write({'.gitignore': 'dist\n.env\n', 'dist/a.js': '', '.env': '', 'package.json': '{}'})
    box.commitAll()
    expect(await provision()).to.deep.include({paths: [], notes: [], commands: []})
  })

  it('copies the ignored files that it names, with a byte order mark and CRLF too', async () => {
    box.write({
      '.gitignore': '.env*\nprivate/\nbuild/\n*.pem\n',
      '.worktreeinclude': '\ufeff.env*\r\n# keys\r\n!.env.production\r\n/private/keys/\r\n*.pem\r\nnotes.txt\r\n',
      'app/index.js': '',
      '.env': 'A=1',
      '.env.production': '',
      'app/.env.local': '',
      "certs/it's é.pem": '',
      'private/keys/a': '',
      'private/diary': '',
      'build/.env': '',
    })
    fs.chmodSync(box.path('.env'), 0o600)
    box.commitAll()
    box.write({'notes.txt': 'untracked, but not ignored'})
    const tree = await provision()
    expect(tree.paths).to.eql(['.env', 'app/.env.local', "certs/it's é.pem", 'private/keys/a'])
    expect(tree.paths.filter(tree.has)).to.eql(tree.paths)
    expect(tree.read('.env')).to.equal('A=1')
    expect(fs.statSync(tree.path('.env')).mode & 0o777).to.equal(0o600)
    expect(tree.status()).to.equal('')
  })

  it('works when the list is itself ignored, and takes a whole folder', async () => {
    box.write({'.gitignore': '.worktreeinclude\ndata\n', '.worktreeinclude': 'data/\n', 'a/data/b/c': '', 'a/kept': ''})
    box.commitAll()
    expect((await provision()).paths).to.eql(['a/data/b/c'])
  })

  it('brings the ignored file that an included link leads to', async () => {
    box.write({'.gitignore': '.env*\n', '.worktreeinclude': '.env\n', '.env.dev': 'A=1'})
    link('.env', box.path('.env.dev'))
    box.commitAll()
    const tree = await provision()
    expect(fs.realpathSync(tree.path('.env'))).to.equal(tree.path('.env.dev'))
    expect(tree.paths).to.eql(['.env', '.env.dev'])
  })

  it('says so when the list is not text, and goes on', async () => {
    box.write({'.worktreeinclude': Buffer.from('\ufeff.env', 'utf16le')})
    box.commitAll()
    expect((await provision()).notes.join()).to.match(/\.worktreeinclude is not UTF-8 text\. Save it/)
  })
})

describe('submodules in a worktree', () => {
  useSandbox()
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

  it("has nested ones at the checkout's commit, eight at once, without their remotes and without a trace", async () => {
    const before = fingerprint(box.root, ['worktrees'])
    for (const tree of await Promise.all(Array.from({length: 8}, () => provision()))) {
      expect(tree.notes).to.eql([])
      expect(tree.read('libs/the outer/outer.txt')).to.equal('never pushed')
      expect(tree.read('libs/the outer/inner/inner.txt')).to.equal('inner')
      expect(tree.paths).to.eql(['libs/the outer/node_modules/'])
      expect(fs.readdirSync(tree.path('unused'))).to.eql([])
      expect(tree.status()).to.equal('')
    }
    expect(fingerprint(box.root, ['worktrees'])).to.eql(before)
  })

  it('says that uncommitted changes in one stay behind', async () => {
    box.write({'libs/the outer/inner/inner.txt': 'edited'})
    expect((await provision()).notes).to.eql([
      'The worktree lacks the uncommitted changes in submodule libs/the outer/inner. Commit them there.',
    ])
  })

  it('goes on without one that is damaged', async () => {
    box.write({'libs/the outer/inner/.git': 'gitdir: nowhere'})
    const tree = await provision()
    expect(tree.notes.join()).to.include('lacks submodule libs/the outer')
    expect(tree.status()).to.equal('')
  })
})
