import type {VendorAdapter} from '../contract.js'
import {MessageReader} from './message-reader.js'

export const qwen: VendorAdapter = {
  name: 'qwen',
  command: 'qwen',
  install: 'npm install -g @qwen-code/qwen-code',
  modelFlag: '--model',
  enforcesReadOnly: true,
  invoke: ({prompt, persona, access}) => ({
    args: ['--output-format=stream-json'],
    approval: [access === 'read-only' ? '--approval-mode=default' : '--approval-mode=yolo'],
    prompt: persona ? `${persona}\n\n${prompt}` : prompt,
  }),
  createReader: () =>
    new MessageReader({
      toolNames: {
        Read: ['read_file'],
        Glob: ['glob'],
        Grep: ['grep_search'],
        Edit: ['edit'],
        Write: ['write_file'],
        NotebookEdit: [],
        Bash: ['run_shell_command'],
        WebFetch: [],
        WebSearch: [],
        TodoWrite: [],
        Skill: [],
        Task: [],
      },
      inputIncludesCache: true,
      refusal: /permission was declined/,
      disguisedError: /^\[API Error:/,
    }),
}
