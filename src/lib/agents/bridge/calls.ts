import {resolve} from 'node:path'
import {type Fields, fieldsOf} from '../../base/fields.js'
import {textOf} from '../../vendors/common/json.js'
import {canonicalTool} from '../tool-spellings.js'

/** A tool call as claude would have made it. */
export interface Call {
  /** In oma's spelling, where oma knows the tool. */
  tool: string
  input: Fields
}

const PATCH_SECTION = /^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm

/** What a vendor's hook event is about. A patch is one call for each file. */
export function callsIn(event: Fields): Call[] {
  const name = textOf(event.tool_name)
  const input = fieldsOf(event.tool_input)
  const command = textOf(input.command)
  const cwd = textOf(event.cwd)
  if (name === 'apply_patch') return callsOfPatch(command, cwd)
  // It runs a command too, and would be a way around every guard on the shell.
  const tool = /^monitor$/i.test(name) ? 'Bash' : canonicalTool(name)
  const isPatchCommand = tool === 'Bash' && /\bapply_?patch\b/.test(command)
  return [{tool, input}, ...(isPatchCommand ? callsOfPatch(command, cwd) : [])]
}

function callsOfPatch(patch: string, cwd: string): Call[] {
  const sections = [...patch.matchAll(PATCH_SECTION)]
  return sections.map(({1: action, 2: path = '', index}, position): Call => {
    const lines = patch.slice(index, sections[position + 1]?.index).split('\n')
    const marked = (sign: string): string =>
      lines
        .filter((line) => line.startsWith(sign))
        .map((line) => line.slice(1))
        .join('\n')
    const file_path = resolve(cwd, path.trim())
    return action === 'Add File'
      ? {tool: 'Write', input: {file_path, content: `${marked('+')}\n`}}
      : {tool: 'Edit', input: {file_path, old_string: marked('-'), new_string: marked('+')}}
  })
}
