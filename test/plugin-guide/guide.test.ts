import fs from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {findProgram} from '../../src/lib/process/find-program.js'
import {box, CHECKOUT, useSandbox} from '../support/sandbox.js'

const PAGE = fs.readFileSync(join(CHECKOUT, 'docs/plugins.md'), 'utf8')

/** A block that follows a file's name is that file. Any other is to be run. */
const BLOCKS = [...PAGE.matchAll(/(?:^`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```$/gms)].map(([, file, language, code]) => ({
  file,
  language,
  code,
}))

/** What the page assumes: oma installed globally, npm, and the acme program. */
function prepareMachine() {
  const prefix = join(box.base, 'prefix')
  fs.mkdirSync(join(prefix, 'lib/node_modules'), {recursive: true})
  fs.symlinkSync(CHECKOUT, join(prefix, 'lib/node_modules/oma'))
  for (const tool of ['npm', 'ln', 'mkdir']) fs.symlinkSync(findProgram(tool, '/'), join(box.bin, tool))
  Object.assign(box.env, {npm_config_prefix: prefix, npm_config_offline: 'true', npm_config_update_notifier: 'false'})
  box.vendor(
    'acme',
    `const isRefused = env.ACME_KEY === 'wrong'
    await print(JSON.stringify(isRefused ? {type: 'error', status: 401, text: 'Bad key'} : {type: 'answer', text: 'Hello.'}))
    if (isRefused) process.exit(1)`,
  )
}

async function succeed(script) {
  const {code, stdout, stderr} = await box.shell(`set -e\n${script}`)
  expect(code, `${script}\n${stdout}\n${stderr}`).to.equal(0)
  expect(stderr, script).not.to.match(/warn/i)
  return stdout
}

describe('docs/plugins.md', () => {
  useSandbox()

  it('leads from an empty folder to a tested, installed plugin, and back', async function () {
    this.timeout(120_000)
    prepareMachine()
    let printed = ''
    for (const {file, language, code} of BLOCKS) {
      if (file) box.write({[file]: code})
      else {
        expect(language, code).to.equal('sh')
        printed += await succeed(code)
      }
    }
    expect(printed)
      .to.match(/pass 1\n/)
      .and.include('Hello.')
      .and.include('Acme for oma')
    expect(box.calls().at(-1).stdin).to.include('You greet people.').and.include('Say hello.')
    expect(await succeed('oma --help')).to.match(/^ +acme:about +Say what this plugin is\.$/m)
    expect(await succeed('oma acme:about --help')).to.include('Say what this plugin is.')
    expect((await box.json(['describe'])).command.subcommands.map(({name}) => name)).to.include('acme:about')

    await succeed(/`(oma plugins uninstall .*?)`/.exec(PAGE)[1])
    const refused = await box.oma(['agent:spawn', 'backend', 'Say hello.', '-m', 'acme'])
    expect(refused.stderr).to.include('Unknown vendor "acme"')
  })
})
