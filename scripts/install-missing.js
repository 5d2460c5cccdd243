// Plain JavaScript, because it runs before any tool is installed.
import {execFileSync} from 'node:child_process'
import {existsSync, readFileSync} from 'node:fs'

const root = new URL('..', import.meta.url)
const {dependencies, devDependencies} = JSON.parse(readFileSync(new URL('package.json', root), 'utf8'))
const isInstalled = (name) => existsSync(new URL(`node_modules/${name}/package.json`, root))

if (!Object.keys({...dependencies, ...devDependencies}).every(isInstalled)) {
  // A script inherits the settings of the npm that runs it, such as `install --global` or `pack --dry-run`.
  const here = ['--global=false', '--location=project', '--dry-run=false']
  execFileSync('npm', ['ci', ...here, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], {
    cwd: root,
    stdio: ['ignore', 2, 2],
  })
}
