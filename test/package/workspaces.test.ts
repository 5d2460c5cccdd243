import fs from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {execaSync} from 'execa'
import {installPinned} from '../../scripts/pinned.js'
import {findProgram} from '../../src/lib/process/find-program.js'
import {box, useSandbox} from '../support/sandbox.js'
import {fingerprint} from '../worktrees/support.js'

const MANAGERS = {
  npm: {workspace: '*', link: 'file:', add: 'npm install ./archives/extra.tgz', test: 'npm test -w app'},
  pnpm: {workspace: 'workspace:*', link: 'link:', add: 'pnpm add -w ./archives/extra.tgz', test: 'pnpm -F app test'},
}

// The packages are archives in the project, so that neither manager has a reason to use the network.
const ARCHIVES = {
  // It finds `lib` from its own place, as test runners and bundlers do.
  tool: '#!/usr/bin/env node\nrequire("assert").equal(require("lib"), 42)\n',
  extra: 'module.exports = "extra"\n',
}

async function sh(script) {
  const {code, stdout, stderr} = await box.shell(script)
  expect(code, `${script}\n${stdout}${stderr}`).to.equal(0)
}

const agentRuns = (script) =>
  box.vendor(
    'claude',
    `require('child_process').execSync(${JSON.stringify(script)}, {stdio: ['ignore', 2, 2]}); await answer('Done')`,
  )
const spawn = (check, ...args) =>
  box.spawn('-m', 'claude', '--isolation', 'worktree', '--repairs', '0', '--check', check, ...args)
const checkoutNow = () => fingerprint(box.root, ['.git', '.agents', '.serena'])

function expectStatus(result, status) {
  expect(result.runs?.[0].status ?? result.status, JSON.stringify(result)).to.equal(status)
}

function addPrograms(...names) {
  for (const name of names) fs.symlinkSync(findProgram(name, '/'), join(box.bin, name))
}

for (const [manager, {workspace, link, add, test}] of Object.entries(MANAGERS)) {
  describe(`worktrees of a real ${manager} workspace`, function () {
    this.timeout(120_000)
    useSandbox()
    beforeEach(async () => {
      addPrograms('npm', 'sed', 'dirname', 'uname', 'readlink', 'tar', 'gzip')
      if (manager === 'pnpm') fs.symlinkSync(join(await installPinned('pnpm'), 'pnpm'), join(box.bin, 'pnpm'))
      for (const prefix of ['npm', 'pnpm']) box.env[`${prefix}_config_offline`] = 'true'
      box.env.npm_config_update_notifier = 'false'
      box.write({
        '.gitignore': 'node_modules\n',
        'pnpm-workspace.yaml': 'packages: [apps/*, packages/*]\n',
        'package.json': JSON.stringify({
          workspaces: ['apps/*', 'packages/*'],
          dependencies: {lib: workspace, outside: `${link}../outside`},
        }),
        'apps/app/package.json': JSON.stringify({
          name: 'app',
          scripts: {test: 'tool && node -e "require(\'outside\')"'},
          dependencies: {lib: workspace, tool: 'file:../../archives/tool.tgz'},
        }),
        'packages/lib/package.json': '{"name": "lib", "version": "1.0.0"}',
        'packages/lib/index.js': 'module.exports = 42\n',
        'archives/.keep': '',
        '../outside/package.json': '{"name": "outside", "version": "1.0.0"}',
        '../outside/index.js': '',
      })
      for (const [name, source] of Object.entries(ARCHIVES)) {
        const manifest = JSON.stringify({name, version: '1.0.0', bin: 'index.js'})
        box.write({'../pack/package/package.json': manifest, '../pack/package/index.js': source})
        await sh(`tar -czf archives/${name}.tgz -C ../pack package`)
      }
      await sh(`${manager} install && ${test}`)
      box.commitAll()
    })

    it("passes the app's check without an install, and fails it when the agent breaks the library", async () => {
      fs.writeFileSync(box.path('node_modules/.only-in-a-copy'), '')
      agentRuns('test -f node_modules/.only-in-a-copy && echo "// fine" >> packages/lib/index.js')
      expectStatus(await spawn(test), 'completed')
      agentRuns('echo "module.exports = 41" > packages/lib/index.js')
      const broken = await spawn(test)
      expectStatus(broken, 'failed')
      expect(JSON.stringify(broken)).to.include('41 == 42')
      expect(box.read('packages/lib/index.js')).to.equal('module.exports = 42\n// fine\n')
    })

    it('leaves the checkout byte for byte alone when the agent installs and patches', async () => {
      const before = checkoutNow()
      agentRuns(`${add} && cd apps/app && echo "// patched" >> "$(node -p 'require.resolve("tool")')"`)
      expectStatus(await spawn('node -e "require(\'extra\')"', '--no-merge'), 'completed')
      expect(checkoutNow()).to.eql(before)
    })

    it('installs what an earlier task added', async () => {
      agentRuns(add)
      expectStatus(await spawn('node -e "require(\'extra\')"'), 'completed')
      expect(box.exists('node_modules/extra')).to.equal(false)
      const before = checkoutNow()
      agentRuns('true')
      expectStatus(await spawn(`node -e "require('extra')" && ${test}`), 'completed')
      expect(checkoutNow()).to.eql(before)
    })

    it('installs from the lockfile when the checkout has nothing installed', async () => {
      box.git('clean', '-dfXq')
      const before = checkoutNow()
      agentRuns('true')
      // A file with a second name is one of the store's, and so of every other project's.
      const isUnshared = `node -e "assert.equal(fs.statSync(require.resolve('tool')).nlink, 1)"`
      expectStatus(await spawn(`${test} && cd apps/app && ${isUnshared}`), 'completed')
      expect(checkoutNow()).to.eql(before)
    })
  })
}

describe('worktrees of a real virtual environment', function () {
  this.timeout(120_000)
  useSandbox()

  it("imports the worktree's code, and keeps pip away from the checkout", async function () {
    const made = execaSync('python3', ['-m', 'venv', box.path('.venv')], {reject: false})
    if (made.failed) this.skip()
    box.write({'.gitignore': '.venv\n__pycache__\n', 'src/lib.py': 'ANSWER = 42\n'})
    // What an editable install writes, without a build backend from the network.
    await sh('cd .venv/lib/python*/site-packages && echo "$OLDPWD/src" > __editable__.lib.pth')
    box.commitAll()
    const before = checkoutNow()
    const check = '.venv/bin/python -c "import lib; assert lib.ANSWER == 41" && test ! -e .venv/bin/pip'
    agentRuns('echo "ANSWER = 41" > src/lib.py && . .venv/bin/activate && pip uninstall -y pip')
    expectStatus(await spawn(check, '--no-merge'), 'completed')
    expect(checkoutNow()).to.eql(before)
  })
})
