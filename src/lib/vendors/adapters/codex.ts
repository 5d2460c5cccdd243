import type {VendorAdapter} from '../contract.js'
import {CodexReader} from './codex-reader.js'

export const codex: VendorAdapter = {
  name: 'codex',
  command: 'codex',
  install: 'npm install -g @openai/codex',
  modelFlag: '--model',
  enforcesReadOnly: true,
  invoke: ({prompt, persona, access}) => ({
    subcommand: ['exec'],
    args: ['--json', '--skip-git-repo-check'],
    approval: ['--sandbox', access === 'read-only' ? 'read-only' : 'workspace-write'],
    stdinArgs: ['-'],
    prompt: persona ? `${persona}\n\n${prompt}` : prompt,
  }),
  createReader: () => new CodexReader(),
}
