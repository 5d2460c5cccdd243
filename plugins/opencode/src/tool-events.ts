import type {ToolKind, VendorEvent} from 'oma/plugin'
import {type Fields, fieldsOf, textOf} from './json.js'

const KINDS = new Map<string, ToolKind>([
  ['read', 'read'],
  ['glob', 'read'],
  ['grep', 'read'],
  ['list', 'read'],
  ['edit', 'edit'],
  ['write', 'edit'],
  ['apply_patch', 'edit'],
  ['bash', 'shell'],
])
const REFUSED = /^(?:The user rejected permission|The user has specified a rule|Model tried to call unavailable tool)/

const DETAIL_LENGTH = 500

/** opencode prints a call only once it has finished, so one line gives both events. */
export function toolEvents(part: Fields): VendorEvent[] {
  const state = fieldsOf(part.state)
  const input = fieldsOf(state.input)
  // A call that it cannot make is handed to a tool named "invalid", with the real name and the error as its input.
  const isInvalid = part.tool === 'invalid'
  const tool = textOf(isInvalid ? input.tool : part.tool)
  const error = textOf(isInvalid ? input.error : state.error)
  const kind = KINDS.get(tool) ?? 'other'
  const subject = [input.filePath, input.command, input.pattern, input.url, input.description].map(textOf).find(Boolean)
  const call: VendorEvent = {type: 'tool', tool, kind, detail: (subject ?? '').slice(0, DETAIL_LENGTH)}
  if (state.status === 'completed' && !isInvalid) return [call, {type: 'tool_result', tool, kind, outcome: 'ok'}]

  const isRefused = REFUSED.test(error)
  // A refusal's first sentence is followed by a dump of all rules or tools.
  const detail = (isRefused ? error.replace(/\. .*/s, '.') : error).slice(0, DETAIL_LENGTH)
  return [call, {type: 'tool_result', tool, kind, outcome: isRefused ? 'refused' : 'error', detail}]
}
