import {execFileSync} from 'node:child_process'
import fs from 'node:fs'
import {dirname, join} from 'node:path'
import {expect} from 'chai'
import {installPinned} from '../../scripts/pinned.js'
import {findProgram} from '../../src/lib/process/find-program.js'
import {box} from '../support/sandbox.js'
import {spawnJs} from '../support/scripted.js'
import {addProgram, useBubblewrap} from './support.js'

const inHome = (name) => fs.existsSync(join(box.home, name))
/** The program behind a version manager's shim, which would not work in the test's empty home. */
const ask = (program, ...args) => findProgram(program, '/') && execFileSync(program, args, {encoding: 'utf8'}).trim()

async function expectToPass(check) {
  const run = await spawnJs('', '--isolation', 'worktree', '--repairs', '0', '--check', check)
  expect([run.status, run.sandboxed, run.refusals], JSON.stringify(run.checks)).to.eql(['completed', true, []])
}

function writePackages() {
  box.write({
    '.gitignore': 'node_modules\n*.tgz\n',
    'package.json': '{"name": "app", "version": "1.0.0"}',
    'lib/package.json': '{"name": "lib", "version": "1.0.0"}',
    'lib/index.js': '',
  })
}

describe('tools in the sandbox, with an empty home', function () {
  this.timeout(120_000)
  useBubblewrap()

  it('npm installs a package through its cache', async function () {
    if (!addProgram('npm')) this.skip()
    writePackages()
    await expectToPass(
      `npm pack ./lib && npm install --offline --no-audit --no-save ./lib-1.0.0.tgz && node -e "require('lib')"`,
    )
    expect(inHome('.npm/_cacache')).to.equal(true)
  })

  it('pnpm keeps to its usual store', async () => {
    addProgram('pnpm', join(await installPinned('pnpm'), 'pnpm'))
    writePackages()
    await expectToPass(
      `(cd lib && pnpm pack) && pnpm add --offline ./lib/lib-1.0.0.tgz && node -e "require('lib')" && test ! -e .pnpm-store && pnpm store path > store.txt`,
    )
    expect(box.read('store.txt')).to.include(join(box.home, '.local/share/pnpm/store'))
  })

  it('pip installs into a virtual environment', async function () {
    const python = ask(
      'python3',
      '-c',
      'import sys, importlib.util as u; print(sys.executable if u.find_spec("ensurepip") else "")',
    )
    if (!python) this.skip()
    box.write({
      '.gitignore': '.venv\n*.whl\n',
      'wheel/lib.py': '',
      'wheel/lib-1.dist-info/METADATA': 'Metadata-Version: 2.1\nName: lib\nVersion: 1\n',
      'wheel/lib-1.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      'wheel/lib-1.dist-info/RECORD': '',
    })
    await expectToPass(
      `${python} -m zipfile -c lib-1-py3-none-any.whl wheel/* && ${python} -m venv .venv && .venv/bin/pip install --no-index *.whl && .venv/bin/python -c "import lib"`,
    )
  })

  it('cargo checks a crate', async function () {
    const cargo = ask('rustup', 'which', 'cargo') ?? findProgram('cargo', '/')
    if (!addProgram('cargo', cargo)) this.skip()
    addProgram('rustc', join(dirname(cargo), 'rustc'))
    box.write({
      '.gitignore': 'target\n',
      'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\n',
      'src/lib.rs': '',
    })
    await expectToPass('cargo check --offline')
    expect(inHome('.cargo/.package-cache')).to.equal(true)
  })

  it('go builds a module through its cache', async function () {
    if (!addProgram('go')) this.skip()
    box.write({'go.mod': 'module app\n\ngo 1.18\n', 'main.go': 'package main\n\nfunc main() {}\n'})
    await expectToPass('CGO_ENABLED=0 go run . && mkdir -p "$(go env GOMODCACHE)/cache"')
    expect(inHome('.cache/go-build')).to.equal(true)
  })

  it('a check reaches the dev server that it starts', async () => {
    box.write({
      'server.js': `require('http').createServer((_, reply) => reply.end('up')).listen(process.env.PORT, '127.0.0.1')`,
      'visit.js': `const visit = (left) => fetch('http://127.0.0.1:' + process.env.PORT).catch(() => left ? setTimeout(visit, 50, left - 1) : process.exit(1)); visit(200)`,
    })
    await expectToPass('node server.js & node visit.js')
  })
})
