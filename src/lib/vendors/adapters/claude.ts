import type {VendorAdapter} from '../contract.js'
import {MessageReader} from './message-reader.js'

export const claude: VendorAdapter = {
  name: 'claude',
  command: 'claude',
  install: 'npm install -g @anthropic-ai/claude-code',
  modelFlag: '--model',
  enforcesReadOnly: true,
  invoke: ({prompt, persona, access}) => ({
    args: ['-p', '--output-format=stream-json', '--verbose'],
    approval:
      access === 'read-only' ? ['--tools=Read,Glob,Grep'] : ['--permission-mode=acceptEdits', '--allowedTools=Bash'],
    prompt: persona ? `${persona}\n\n${prompt}` : prompt,
  }),
  createReader: () =>
    new MessageReader({
      toolNames: {
        Read: ['Read'],
        Glob: ['Glob'],
        Grep: ['Grep'],
        Edit: ['Edit'],
        Write: ['Write'],
        NotebookEdit: [],
        Bash: ['Bash'],
        WebFetch: [],
        WebSearch: [],
        TodoWrite: [],
        Skill: [],
        Task: [],
      },
      inputIncludesCache: false,
      refusal: /No such tool available/,
    }),
}
