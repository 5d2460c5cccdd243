import type {VendorAdapter} from '../contract.js'
import {GeminiReader} from './gemini-reader.js'

export const gemini: VendorAdapter = {
  name: 'gemini',
  command: 'gemini',
  install: 'npm install -g @google/gemini-cli',
  modelFlag: '--model',
  enforcesReadOnly: true,
  invoke: ({prompt, persona, access}) => ({
    args: ['--output-format=stream-json'],
    approval: [access === 'read-only' ? '--approval-mode=default' : '--approval-mode=yolo'],
    env: {GEMINI_CLI_TRUST_WORKSPACE: 'true'},
    prompt: persona ? `${persona}\n\n${prompt}` : prompt,
  }),
  createReader: () =>
    new GeminiReader({
      Read: ['read_file'],
      Glob: ['glob'],
      Grep: ['grep_search'],
      Edit: ['replace'],
      Write: ['write_file'],
      NotebookEdit: [],
      Bash: ['run_shell_command'],
      WebFetch: [],
      WebSearch: [],
      TodoWrite: [],
      Skill: [],
      Task: [],
    }),
}
