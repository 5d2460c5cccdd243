import {basename} from 'node:path'
import {parse} from 'yaml'
import {messageOf, OmaError} from '../base/errors.js'
import {displayPath, readText} from '../base/files.js'

export interface Agent {
  name: string
  description: string
  /** The system prompt. */
  prompt: string
  /** Null allows all tools; an empty list allows none. */
  tools: string[] | null
  vendor: string | null
  path: string
}

export function readAgent(path: string): Agent {
  const [, header = '', body = ''] = /^---\n(.*?)^---$(.*)/ms.exec(readText(path)) ?? []
  try {
    const {name = basename(path, '.md'), description = '', tools = null, vendor = null} = parse(header)
    const list = typeof tools === 'string' ? tools.split(',').map((tool) => tool.trim()) : tools
    return {name, description, prompt: body.trim(), tools: list, vendor, path}
  } catch (error) {
    throw new OmaError('invalid_input', `${displayPath(path)}: ${messageOf(error)}`, 'Fix its front matter.')
  }
}
