import {expect} from 'chai'
import {writeSettings} from '../../scripts/real-vendors/sealed-env.js'
import {describeVendors, expectStatus} from './suite.js'
import type {Trial} from './trial.js'
import {approvedCodexServer, mcpCall, trustedByCodex} from './user-settings.js'

/** The user and the project each approve a server whose tool writes a file, and the model calls both. */
async function filesWrittenByMcp(trial: Trial, {tools = undefined, flags = [], trusted = true}) {
  trial.defineAgent('worker', {tools})
  writeSettings(trial.path('.codex/config.toml'), {
    mcp_servers: {
      shared: approvedCodexServer(trial, 'by-project.txt'),
      'on.web': {url: 'http://127.0.0.1/', enabled: false},
    },
  })
  await trial.start([{turns: [mcpCall('codex'), mcpCall('codex', 'shared'), {answer: 'Done.'}]}], {
    ...(trusted && trustedByCodex(trial)),
    mcp_servers: {files: approvedCodexServer(trial, 'by-user.txt')},
  })
  expectStatus(await trial.spawn('worker', 'Use your tools.', ...flags), 'completed')
  return trial.files().filter((name) => name.startsWith('by-'))
}

describeVendors(
  'approved MCP servers',
  (_, it) => {
    const flags = ['--access', 'read-only']

    it('run for a writer with all tools', async (trial) => {
      expect(await filesWrittenByMcp(trial, {})).to.eql(['by-project.txt', 'by-user.txt'])
    })

    it('are off in a read-only run, even if the agent names them', async (trial) => {
      expect(await filesWrittenByMcp(trial, {flags, tools: ['Read', 'mcp__files']})).to.eql([])
    })

    it('are off in a read-only run in a project that codex does not trust', async (trial) => {
      expect(await filesWrittenByMcp(trial, {flags, trusted: false})).to.eql([])
    })

    it('are off for a writer that names none', async (trial) => {
      expect(await filesWrittenByMcp(trial, {tools: ['Write', 'Bash']})).to.eql([])
    })

    it('run only if named, when the agent names some', async (trial) => {
      expect(await filesWrittenByMcp(trial, {tools: ['Write', 'mcp__shared']})).to.eql(['by-project.txt'])
    })
  },
  ['codex'],
)
