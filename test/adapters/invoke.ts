import {adapter} from './read.js'

const REQUEST = {
  prompt: 'Fix it.',
  persona: '',
  access: 'write',
  tools: null,
  workspace: '/project',
  filesDir: '/files',
}

/** codex's adapter reads its config. It gets `codexHome`, so that no test reads that of whoever runs it. */
export function invoke(vendor: string, request = {}, codexHome = '/no-such-folder') {
  const {env} = process
  process.env = {...env, CODEX_HOME: codexHome}
  try {
    const invocation = adapter(vendor).invoke({...REQUEST, ...request})
    return {
      ...invocation,
      flags: [...invocation.args, ...invocation.approval].join(' '),
      said: (invocation.notes ?? []).join('\n'),
    }
  } finally {
    process.env = env
  }
}
