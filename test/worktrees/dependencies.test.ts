import fs from 'node:fs'
import {join} from 'node:path'
import {pathToFileURL} from 'node:url'
import {expect} from 'chai'
import {worktreeEnv} from '../../src/lib/worktrees/provision/environment.js'
import {rewritePaths} from '../../src/lib/worktrees/provision/rewrite-paths.js'
import {box, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'
import {fingerprint, link, provision} from './support.js'

const lock = (packages) => JSON.stringify({packages})
const program = (name, script) => fs.writeFileSync(join(box.bin, name), `#!/bin/sh\n${script}\n`, {mode: 0o755})

describe("a worktree's copy of the dependencies", () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    box.write({
      '.gitignore': 'node_modules\ndist\n.yalc\n/vendor\n',
      'packages/lib/package.json': '{"name": "lib", "exports": {".": {"default": "./dist/index.js"}}}',
      'node_modules/left/index.js': 'original',
    })
    box.commitAll()
  })

  it("makes every kind of link lead to the worktree's own code, or to the same place outside", async () => {
    box.write({'../outside/index.js': '', '.yalc/local/index.js': ''})
    link('../alias', box.root)
    link('node_modules/relative', '../packages/lib')
    link('node_modules/@scope/absolute', box.path('packages/lib'))
    link('node_modules/aliased', join(box.base, 'alias/packages/lib'))
    link('node_modules/left/deep/root', box.root)
    link('node_modules/outside', '../../outside')
    link('node_modules/local', '../.yalc/local')
    link('node_modules/.bin/left', '../left/index.js')
    link('node_modules/dangling', '../gone')
    link('packages/lib/node_modules/left', '../../../node_modules/left')
    const tree = await provision()
    const real = (file) => fs.realpathSync(tree.path(file))
    for (const name of ['relative', '@scope/absolute', 'aliased'])
      expect(real(`node_modules/${name}`), name).to.equal(tree.path('packages/lib'))
    expect(real('node_modules/left/deep/root')).to.equal(tree.worktree)
    expect(real('node_modules/outside')).to.equal(join(box.base, 'outside'))
    expect(real('node_modules/local')).to.equal(tree.path('.yalc/local'))
    expect(real('node_modules/.bin/left')).to.equal(tree.path('node_modules/left/index.js'))
    expect(real('packages/lib/node_modules/left')).to.equal(tree.path('node_modules/left'))
    expect(tree.notes).to.eql([])
  })

  it('shares no file with the checkout, even when node_modules is a link', async () => {
    fs.renameSync(box.path('node_modules'), join(box.base, 'common'))
    link('node_modules', '../common')
    const tree = await provision()
    fs.appendFileSync(tree.path('node_modules/left/index.js'), ' and patched')
    expect(tree.read('node_modules/left/index.js')).to.equal('original and patched')
    expect(box.read('node_modules/left/index.js')).to.equal('original')
  })

  it('leaves caches and the remains of deleted packages behind', async () => {
    box.write({
      'node_modules/.cache/a': '',
      'packages/old/node_modules/a': '',
      'vendor/autoload.php': '',
      'composer.json': '{}',
    })
    const tree = await provision()
    expect(['vendor/autoload.php', 'packages/old/node_modules'].filter(tree.has)).to.eql(['vendor/autoload.php'])
    expect(fs.readdirSync(tree.path('node_modules'))).to.eql(['left'])
  })

  it('copies thousands of packages with long names', async () => {
    const names = Array.from({length: 1500}, (_, index) => `node_modules/.pnpm/${'-long name'.repeat(20)}${index}`)
    box.write(Object.fromEntries(names.map((name) => [name, ''])))
    expect(fs.readdirSync((await provision()).path('node_modules/.pnpm'))).to.have.length(1500)
  })

  it("brings a linked package's ignored entry point", async () => {
    box.write({'packages/lib/dist/index.js': 'built', 'dist/site.html': ''})
    link('node_modules/lib', '../packages/lib')
    const tree = await provision()
    expect(tree.read('node_modules/lib/dist/index.js')).to.equal('built')
  })

  it('finds those of a package that git does not track yet', async () => {
    box.write({'packages/new/package.json': '{}', 'packages/new/node_modules/a/index.js': ''})
    box.git('add', '-A')
    box.git('commit', '-qm', 'New')
    box.git('rm', '-rq', '--cached', 'packages/new')
    expect((await provision()).has('packages/new/node_modules/a/index.js')).to.equal(true)
  })

  it('moves shims and a virtual environment, to a path with spaces too', async () => {
    const site = 'py/lib/python3.12/site-packages'
    box.write({
      'node_modules/.bin/tool': `export NODE_PATH="${box.root}/node_modules:${box.root}-old/x"`,
      'py/.gitignore': '*',
      'py/pyvenv.cfg': '',
      'py/bin/python': '#!/bin/sh\necho "$0"',
      'py/bin/pip': `#!${box.root}/py/bin/python\nimport pip`,
      'py/bin/activate': `export VIRTUAL_ENV=${box.root}/py\n`,
      [`${site}/__editable__.app.pth`]: `${box.root}/src\n`,
      [`${site}/app.dist-info/direct_url.json`]: `"${pathToFileURL(box.root)}"`,
    })
    for (const file of ['py/bin/python', 'py/bin/pip']) fs.chmodSync(box.path(file), 0o555)
    const before = fingerprint(box.root, ['.git', '.agents', '.serena'])
    const tree = await provision({env: {OMA_WORKTREES: join(box.base, 'my trees')}})
    expect(tree.read('node_modules/.bin/tool')).to.equal(
      `export NODE_PATH="${tree.worktree}/node_modules:${box.root}-old/x"`,
    )
    const {stdout} = await box.shell(`cd '${tree.worktree}'; py/bin/pip; . py/bin/activate; echo "$VIRTUAL_ENV"`)
    expect(stdout).to.equal(`${tree.path('py/bin/python')}\n${tree.path('py')}\n`)
    expect(tree.read(`${site}/__editable__.app.pth`)).to.equal(`${tree.worktree}/src\n`)
    expect(tree.read(`${site}/app.dist-info/direct_url.json`)).to.equal(`"${pathToFileURL(tree.worktree)}"`)
    expect(fingerprint(box.root, ['.git', '.agents', '.serena'])).to.eql(before)
  })

  it('has nothing of what an earlier task did to it, and nor has the checkout', async () => {
    box.write({'node_modules/gone/index.js': 'kept', 'node_modules/mode.js': ''})
    const before = fingerprint(box.path('node_modules'))
    const first = await provision({
      js: `fs.appendFileSync('node_modules/left/index.js', ' patched'); put('node_modules/new/a.js', '');
        fs.rmSync('node_modules/gone', {recursive: true}); fs.chmodSync('node_modules/mode.js', 0o755)`.replace(
        '\n',
        '',
      ),
    })
    const second = await provision()
    expect(second.worktree, 'the worktree').to.equal(first.worktree)
    expect(Object.values(fingerprint(second.path('node_modules'))), 'the copy').to.eql(Object.values(before))
    expect(fingerprint(box.path('node_modules')), 'the checkout').to.eql(before)
  })

  it('has nothing of that in a worktree that is made later either', async () => {
    const first = await provision({js: `fs.appendFileSync('node_modules/left/index.js', ' patched')`})
    fs.rmSync(first.worktree, {recursive: true})
    box.write({'node_modules/new/index.js': ''})
    expect((await provision()).read('node_modules/left/index.js')).to.equal('original')
  })

  it('follows an install in the checkout', async () => {
    box.write({'node_modules/old/index.js': ''})
    await provision()
    fs.rmSync(box.path('node_modules/old'), {recursive: true})
    box.write({'node_modules/left/index.js': 'upgraded', 'node_modules/new/index.js': ''})
    const tree = await provision()
    expect(fs.readdirSync(tree.path('node_modules'))).to.eql(['left', 'new'])
    expect(tree.read('node_modules/left/index.js')).to.equal('upgraded')
  })

  it('is left out with "dependencies: none"', async () => {
    box.write({'.agents/oma-config.yaml': 'worktree: {dependencies: none}'})
    expect((await provision()).has('node_modules')).to.equal(false)
  })

  it('says once that the first copy is being made', async () => {
    const progress = async () => (await box.oma(['agent:spawn', 'qa', 'js '])).stderr
    expect(await progress()).to.include('Copying dependencies')
    expect(await progress()).not.to.include('Copying dependencies')
  })

  it('rewrites whole paths only', () => {
    expect(rewritePaths('"/app/packages/app/x:/apple:$dir/../app"', [{from: '/app', to: '/$&'}])).to.equal(
      '"/$&/packages/app/x:/apple:$dir/../app"',
    )
  })

  it("points search paths that lie in the checkout at the worktree's copy", async () => {
    const tree = await provision()
    const {env} = process
    process.env = {PATH: `${box.path('node_modules')}:${box.path('not-copied')}:/bin`, NODE_PATH: '/lib'}
    const moved = worktreeEnv({checkout: box.root, worktree: tree.worktree})
    process.env = env
    expect(moved).to.eql({PATH: `${tree.path('node_modules')}:${box.path('not-copied')}:/bin`})
  })
})

describe('installing in a new worktree', () => {
  useSandbox()
  useScriptedVendor()
  const installs = () => box.noted('installs')
  beforeEach(() => {
    box.write({
      '.gitignore': 'node_modules\n.venv\n',
      'package.json': '{"workspaces": ["app"], "dependencies": {"a": "1"}}',
      'app/package.json': '{}',
      'package-lock.json': lock({'': {}, 'node_modules/a': {version: '1'}, 'node_modules/mac': {optional: true}}),
      'node_modules/.package-lock.json': lock({'node_modules/a': {version: '1'}}),
      'node_modules/a/package.json': '{}',
    })
    for (const name of ['npm', 'yarn', 'pnpm']) program(name, `echo "\\"${name} $*\\"" >> ${box.notes}/installs`)
  })

  it('does not happen when the copy is complete', async () => {
    box.commitAll()
    await provision()
    expect(installs()).to.eql([])
  })

  for (const [situation, files] of Object.entries({
    'a workspace names a new package': {'app/package.json': '{"devDependencies": {"b": "1"}}'},
    'the lockfile has another version': {'package-lock.json': lock({'node_modules/a': {version: '2'}})},
  })) {
    it(`happens at the lockfile when ${situation}`, async () => {
      box.write(files)
      box.commitAll()
      program('npm', 'echo "$1" > node_modules/ran')
      expect((await provision({workspace: 'app'})).read('node_modules/ran')).to.equal('install\n')
    })
  }

  it('takes back what it did to tracked files, and merges nothing that it added', async () => {
    box.commitAll()
    fs.rmSync(box.path('node_modules'), {recursive: true})
    program('npm', 'command -p mkdir node_modules; echo > node_modules/a; echo > package-lock.json; echo > generated')
    const tree = await provision()
    expect([tree.notes, tree.changes.files, box.exists('generated')]).to.eql([[], 0, false])
    expect(tree.status()).to.equal('?? generated\n')
  })

  it('is not kept for a task that does not ask for it', async () => {
    box.commitAll()
    program('npm', 'command -p mkdir node_modules/b')
    box.write({'package.json': '{"dependencies": {"a": "1", "b": "1"}}'})
    expect((await provision()).has('node_modules/b')).to.equal(true)
    box.git('checkout', '.')
    expect((await provision()).has('node_modules/b')).to.equal(false)
  })

  it('reports a failure and a missing program, and keeps the copy', async () => {
    box.write({'app/package.json': '{"dependencies": {"b": "1"}}', 'uv.lock': ''})
    box.commitAll()
    program('npm', 'echo "npm warn old"; echo "npm error code ENOTCACHED"; exit 1')
    const tree = await provision()
    expect(tree.notes[0]).to.match(/"npm install .*" failed in the worktree: npm error code ENOTCACHED\. Install/)
    expect(tree.notes[1]).to.match(/"uv sync .*not found/)
    expect(tree.has('node_modules/a')).to.equal(true)
  })

  it('uses the package manager that the manifest names, among several lockfiles', async () => {
    box.write({'package.json': '{"packageManager": "yarn@4.0.0"}', 'yarn.lock': '__metadata:', 'pnpm-lock.yaml': ''})
    box.commitAll()
    await provision()
    expect(installs()).to.eql(['yarn install --immutable'])
  })

  it('says so when there is no lockfile', async () => {
    for (const path of ['package-lock.json', 'node_modules']) fs.rmSync(box.path(path), {recursive: true})
    box.commitAll()
    const tree = await provision()
    expect(tree.notes.join()).to.include('no lockfile')
    expect(installs()).to.eql([])
  })
})
