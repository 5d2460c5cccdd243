import {expect} from 'chai'
import fc from 'fast-check'
import {needIn} from '../../src/lib/answers/need.js'
import {BLOCKED_RULE} from '../../src/lib/run/blocked.js'
import {McpClient} from '../support/mcp-client.js'
import {forAll} from '../support/property.js'
import {box, useSandbox} from '../support/sandbox.js'
import {planJs, spawnJs, useScriptedVendor} from '../support/scripted.js'

describe('the BLOCKED line', () => {
  it('is read under any Markdown and line endings', () => {
    const forms = [
      'BLOCKED: N',
      '**BLOCKED:** N',
      '**BLOCKED**: N',
      '**BLOCKED: N**',
      '`BLOCKED: N`',
      '## BLOCKED : N',
      '- _BLOCKED:_ N',
      '```\nBLOCKED: N\n```',
      '**BLOCKED:**\n\nN',
    ]
    const needs = fc.constantFrom('Postgres or SQLite?', 'a value for `API_KEY`', '需要密钥')
    return forAll(
      fc.string(),
      fc.constantFrom(...forms),
      needs,
      fc.constantFrom('\n', '\r\n'),
      fc.nat(3),
      (report, form, need, newline, blanks) => {
        const answer = `${report}\n${form.replace('N', need)}${'\n '.repeat(blanks)}`
        expect(needIn(answer.replaceAll('\n', newline))).to.equal(need)
      },
    )
  })

  it('takes the list below it along', () => {
    expect(needIn('Half done.\n\nBLOCKED: Which one?\n1. Postgres\n2. SQLite')).to.equal(
      'Which one? 1. Postgres 2. SQLite',
    )
    expect(needIn('**BLOCKED:**\n- the URL\n- the key')).to.equal('- the URL - the key')
    for (const answer of ['Tickets:\n- BLOCKED: 3\n- DONE: 5', 'BLOCKED:\n- none', 'BLOCKED: no\n- a.js'])
      expect(needIn(answer), answer).to.equal(undefined)
  })

  it('is no mention in the middle, and no empty field of a report', () => {
    for (const answer of [
      'BLOCKED: a key\nThen I found one.',
      'I was BLOCKED: briefly',
      'Blocked: 3',
      '**BLOCKED:** none',
      BLOCKED_RULE,
      '',
    ])
      expect(needIn(answer), answer).to.equal(undefined)
  })
})

describe('a blocked run', () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => box.commitAll())

  it('keeps its work, spends no repair, and takes the tasks behind it along when it is answered', async () => {
    const {runs} = await planJs([
      {
        id: 'db',
        js: `put('schema.sql', 'x'); return 'Half done.\\nBLOCKED: Postgres or SQLite?'`,
        check: 'test -f choice',
      },
      {id: 'api', needs: ['db'], js: `put('api', get('choice'))`},
      {id: 'ui', needs: ['api'], js: ''},
      {id: 'broken', js: 'process.exit(1)'},
      {id: 'both', needs: ['db', 'broken'], js: ''},
    ])
    expect(runs[0]).to.deep.include({
      status: 'failed',
      reason: 'blocked',
      message: 'Postgres or SQLite?',
      attempts: 1,
      checks: [],
    })
    expect(runs[0].answer).to.include('Half done.')
    expect((await box.oma(['run:wait', 's'])).stdout).to.include('oma run:resume s/db "<your answer>"')

    const resumed = await box.json(['run:resume', 's/db', `js put('choice', 'SQLite')`])
    expect(resumed).to.include({id: 's/db-2', status: 'completed', ok: true, exit: 0})
    expect(resumed.runs.map(({task}) => task)).to.eql(['db-2', 'api-2', 'ui-2'])
    expect([box.read('schema.sql'), box.read('api')]).to.eql(['x', 'SQLite'])
  })

  it('is a way out that every agent is told of', async () => {
    const run = await spawnJs(
      `return get(args.find((arg) => /^--append-system-prompt-file=/.test(arg)).split('=')[1]) + '\\nEnd'`,
      '--access',
      'read-only',
    )
    expect(run.answer).to.include(BLOCKED_RULE)
  })
})

describe('a writer that changed nothing', () => {
  useSandbox()
  useScriptedVendor()

  it('says so wherever its status is shown', async () => {
    box.commitAll()
    expect(await spawnJs('')).to.include({status: 'completed', changedNothing: true})
    for (const command of [['run:wait', 's/qa'], ['run:list'], ['agent:status', 's'], ['dashboard']]) {
      const {stdout, stderr} = await box.oma(command)
      expect(stdout + stderr, command[0]).to.include('changed nothing')
    }
    expect(box.read('.serena/memories/result-qa.md'))
      .to.include('## Status: completed\n')
      .and.include('changed nothing')
    const mcp = await new McpClient().connect()
    const status = await mcp.call('status', {target: 's'}).finally(() => mcp.client.close())
    expect(status.runs[0].message).to.include('changed nothing')
  })

  it('is not one that wrote an ignored file, deleted one outside git, or could not write', async () => {
    const saysSo = async (...args) => (await spawnJs(...args)).changedNothing
    box.write({'.gitignore': '.env\n', 'old/a': ''})
    expect([await saysSo(''), await saysSo(`fs.rmSync('old/a')`)]).to.eql([true, false])
    box.commitAll()
    expect(await saysSo(`put('.env', 'A=1')`)).to.equal(false)
    expect(await saysSo(`put('.env', 'A=2')`, '--isolation', 'none')).to.equal(false)
    expect(await saysSo('', '--access', 'read-only')).to.equal(false)
  })
})
