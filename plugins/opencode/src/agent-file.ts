import type {NativeAgentFile, NativeAgents, PortableAgent} from 'oma/plugin'
import {fingerprint} from './fingerprint.js'
import {inertJson} from './json.js'
import {servesModel} from './models.js'
import {insideProject, toolLimit} from './permissions.js'

const PLAIN_NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,49}$/u
/** A file with one of these names would change an agent that opencode itself runs on. */
const INTERNAL_AGENTS = ['build', 'plan', 'compaction', 'title', 'summary']
const MODEL_NOTE = 'The model was left out, since opencode needs it as provider/model.'

export const nativeAgents: NativeAgents = {
  folders: {project: '.opencode/agents', user: `${process.env.XDG_CONFIG_HOME || '.config'}/opencode/agents`},
  extension: '.md',
  render,
}

/** Only keys that opencode knows: it sends any other to the model's API, and one bad file stops every run. */
function render({name, description, prompt, tools, model, readOnly}: PortableAgent): NativeAgentFile {
  const {permissions, notes} = toolLimit(tools, readOnly)
  const isServed = model !== null && servesModel(model)
  const fields = {
    description,
    mode: 'subagent',
    ...(isServed && {model}),
    ...(permissions && {permission: {...permissions, ...insideProject()}}),
  }
  const header = Object.entries(fields).map(([key, value]) => `${key}: ${inertJson(value)}\n`)
  return {
    name: fileName(name),
    content: `---\n${header.join('')}---\n${prompt}\n`,
    notes: model === null || isServed ? notes : [...notes, MODEL_NOTE],
  }
}

function fileName(name: string): string {
  if (PLAIN_NAME.test(name) && !INTERNAL_AGENTS.includes(name)) return name
  const words = name.toLowerCase().match(/[a-z\d]+/g) ?? ['agent']
  return `${words.join('-').slice(0, 40)}-${fingerprint(name)}`
}
