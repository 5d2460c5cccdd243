import {resolve} from 'node:path'
import {messageOf, OmaError} from '../base/errors.js'
import {isFields} from '../base/fields.js'
import {readText} from '../base/read-text.js'
import {type Agent, definitionOf} from './definition.js'
import {foldField} from './front-matter.js'

const HINT = `Write it as '{"name": {"description": "...", "prompt": "...", "tools": ["Read"]}}', or give a file with that.`

/** The value of `--agents`: JSON, or the path of a JSON file. */
export function readInlineAgents(value: string): Agent[] {
  const json = /^\s*[{[]/.test(value) ? value : readText(resolve(value))
  try {
    return Object.entries(asObject(JSON.parse(json), 'It')).map(([name, entry]) => {
      const {prompt, ...rest} = asObject(entry, `"${name}"`)
      if (typeof prompt !== 'string' || prompt.trim() === '') throw new Error(`"${name}" has no "prompt".`)
      const fields = new Map(
        Object.entries({...rest, name}).map(([key, value]) => [foldField(key), {value, line: 1, written: key}]),
      )
      return {...definitionOf(fields, prompt, name), scope: 'cli', path: null}
    })
  } catch (error) {
    throw new OmaError('invalid_input', `--agents: ${messageOf(error)}`, HINT)
  }
}

function asObject(value: unknown, subject: string): Record<string, unknown> {
  if (isFields(value)) return value
  throw new Error(`${subject} must be a JSON object.`)
}
