import fs from 'node:fs'
import {createServer} from 'node:http'
import {join} from 'node:path'
import {text} from 'node:stream/consumers'
import {expect} from 'chai'
import {findProgram} from '../../src/lib/process/find-program.js'
import {box, useSandbox} from '../support/sandbox.js'

async function script(source, env = {}) {
  const {code, stdout, stderr} = await box.start(join(box.bin, 'bash'), ['-eo', 'pipefail', '-c', source], {env})
  expect(code, stderr).to.equal(0)
  return stdout
}

describe("users' shell scripts, with the real jq and curl", () => {
  useSandbox()
  beforeEach(async () => {
    for (const tool of ['bash', 'jq', 'curl', 'date']) fs.symlinkSync(findProgram(tool, '/'), join(box.bin, tool))
    box.vendor(
      'claude',
      `if (args[0] === '--version') await print('2.1.0'); else if (args[0] === 'auth') await print({loggedIn: true, authMethod: 'api_key'}); else await answer('ok')`,
    )
    box.write({
      'tasks.yaml': `tasks:\n${['backend', 'frontend', 'mobile'].map((agent) => `  - {agent: ${agent}, task: Work}\n`).join('')}`,
      ...Object.fromEntries(['api', 'web', 'mobile'].map((app) => [`apps/${app}/index.js`, 'export {}\n'])),
    })
    await script('oma install --yes')
    box.commitAll()
  })

  it('update in CI, then ask whether all is well', async () => {
    expect(await script(`oma update --ci >&2; oma doctor --json | jq '.healthy'`)).to.equal('true\n')
  })

  it('post the stats to a server', async () => {
    let posted
    const server = createServer(async (request, response) => {
      posted = JSON.parse(await text(request))
      response.end()
    })
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
    const url = `http://127.0.0.1:${server.address().port}/push`
    await script(
      `oma agent:spawn qa x; export OH_MY_AG_OUTPUT_FORMAT=json; oma stats | curl -X POST -H "Content-Type: application/json" -d @- ${url}`,
    ).finally(() => server.close())
    expect(posted).to.include({sessions: 1, tasksCompleted: 1})
  })

  it('start a batch in the background, poll it, and clean up', async () => {
    const output = await script(`
      export OMA_SESSION_ID="session-$(date +%Y%m%d-%H%M%S)"
      oma agent:parallel tasks.yaml --no-wait >&2
      oma run:wait "$OMA_SESSION_ID" >&2
      oma agent:status "$OMA_SESSION_ID" backend frontend mobile
      oma cleanup --yes --json | jq '.details | type'`)
    expect(output).to.equal('backend:completed\nfrontend:completed\nmobile:completed\n"array"\n')
  })

  it('verify each workspace', async () => {
    const output = await script(
      '{ oma verify backend -w ./apps/api --json; oma verify frontend -w ./apps/web --json; oma verify mobile -w ./apps/mobile --json; } | jq -r .agent',
    )
    expect(output).to.equal('backend\nfrontend\nmobile\n')
  })

  it('compare sprints, and save a report', async () => {
    expect(
      await script(
        'oma retro 2w --compare >&2; oma retro 2w --json > retro-$(date +%Y%m%d).json; jq .metrics.commits retro-*.json',
      ),
    ).to.equal('1\n')
  })

  it('check the health of everything', async () => {
    const output = await script(String.raw`
      oma doctor --json | jq -r '.clis[] | "\(.name): \(if .installed then "OK (\(.version))" else "MISSING" end)"'
      oma auth:status --json | jq -r '.[] | "\(.name): \(.status)"'
      oma stats --json | jq -r '"Sessions: \(.sessions), Tasks: \(.tasksCompleted)"'`)
    expect(output.split('\n')).to.include.members([
      'claude: OK (2.1.0)',
      'codex: MISSING',
      'claude: authenticated',
      'codex: not-installed',
      'Sessions: 0, Tasks: 0',
    ])
  })

  it('find out what the commands are', async () => {
    expect(await script(`oma describe | jq '.command.subcommands[] | {name, description}'`)).to.include(
      '"name": "agent:spawn"',
    )
    expect(await script(`oma describe agent:spawn | jq '.command.options[] | {flags, description}'`)).to.include(
      '"flags": "-w, --workspace <workspace>"',
    )
  })
})
