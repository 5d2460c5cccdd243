import {parse as parseToml} from 'smol-toml'
import {parse as parseYaml} from 'yaml'
import {addMark} from '../agents/generated.js'
import {messageOf} from '../base/errors.js'
import {oneLine} from '../base/text.js'
import type {PortableAgent} from '../vendors/contract.js'
import {type Check, holdsWhole, isHonouredOrNoted, type Subject} from './check.js'

const MAX_FILE_NAME_BYTES = 255
const NAMES = ['code-reviewer', 'Code Reviewer', '文档助手', '测试助手', '../up', 'long'.repeat(80)]
const AGENT: PortableAgent = {
  name: 'reviewer',
  description: 'Reviews: "all" # of it\n---\nand more',
  prompt: 'Read the change.\n\nList what is wrong.',
  tools: null,
  model: null,
  readOnly: false,
}

export const NATIVE_FILE_CHECKS: Check[] = [namesFiles, keepsTexts, keepsLimits]

function* namesFiles({adapter: {nativeAgents}}: Subject): Iterable<string> {
  if (!nativeAgents) return
  const files = NAMES.map((name) => nativeAgents.render({...AGENT, name}).name + nativeAgents.extension)
  if (new Set(files.map((file) => file.toLowerCase())).size < files.length) {
    yield `Two agents get the same file among ${files.map((file) => oneLine(file, 40)).join(', ')}. Add a hash of a name that you change.`
  }
  if (files.some((file) => Buffer.byteLength(file) > MAX_FILE_NAME_BYTES)) {
    yield `A long agent name gives a file name of over ${MAX_FILE_NAME_BYTES} bytes. Shorten it.`
  }
}

function* keepsTexts({adapter: {nativeAgents}}: Subject): Iterable<string> {
  if (!nativeAgents) return
  const content = addMark(nativeAgents.render(AGENT).content, 'reviewer.md')
  try {
    const fields = fieldsIn(content, nativeAgents.extension)
    const parsed = JSON.stringify(fields ?? null)
    if (![content, parsed].some((carrier) => holdsWhole(carrier, AGENT.prompt))) {
      yield "A native agent file lacks the agent's prompt. Write it unchanged."
    }
    if (fields !== undefined && !holdsWhole(parsed, AGENT.description)) {
      yield 'A description with quotes, "#" and several lines does not survive in a native agent file. Write it with JSON.stringify.'
    }
  } catch (error) {
    yield `A native agent file cannot be parsed, with the "#" line that oma adds (${oneLine(messageOf(error))}). Quote each value.`
  }
}

function* keepsLimits({adapter: {nativeAgents}}: Subject): Iterable<string> {
  if (!nativeAgents) return
  for (const limit of [{readOnly: true}, {tools: []}, {tools: ['Read']}]) {
    if (!isHonouredOrNoted(nativeAgents.render({...AGENT, ...limit}), nativeAgents.render(AGENT))) {
      yield `A native agent file ignores ${JSON.stringify(limit)}. Write the limit, or say in its notes that the vendor cannot.`
    }
  }
}

/** Undefined for a format that the kit does not know. */
function fieldsIn(content: string, extension: string): unknown {
  if (extension.endsWith('.toml')) return parseToml(content)
  if (extension.endsWith('.json')) return JSON.parse(content)
  if (/\.ya?ml$/.test(extension)) return parseYaml(content)
  const [, frontMatter] = /^---\n(.*?)\n---/s.exec(content) ?? []
  return frontMatter === undefined ? undefined : parseYaml(frontMatter)
}
