import {noteOn, ruleOf, type ToolLimit} from '../common/tool-limit.js'
import type {Ban} from '../contract.js'
import {type ToolName, toolKind} from '../tools.js'

export function canWrite({tools}: ToolLimit): boolean {
  return tools.some(({name, scope}) => toolKind(name) === 'edit' || (name === 'Bash' && !scope))
}

export function hasTool({tools}: ToolLimit, tool: ToolName): boolean {
  return tools.some(({name}) => name === tool)
}

/** codex has no tool for reading, so reading takes the shell. */
export function needsShell({tools}: ToolLimit): boolean {
  return tools.some(({name}) => toolKind(name) !== 'other')
}

/** codex has no allow-list of tools, only these switches. */
export function switchesOf(limit: ToolLimit): string[] {
  return [
    ...(needsShell(limit) ? [] : ['features.shell_tool=false', 'features.view_image=false']),
    ...(hasTool(limit, 'WebSearch') || hasTool(limit, 'WebFetch') ? [] : ['web_search="disabled"']),
  ]
}

export function notesOf(limit: ToolLimit, bans: Ban[]): string[] {
  if (bans.some(({tool, scope}) => tool === 'Bash' && scope === '*'))
    return [
      ...limit.notes,
      "codex reads files through its shell, so it can read only with the agent's allowed commands.",
    ]
  const hasBash = limit.tools.some(({name, scope}) => name === 'Bash' && !scope)
  return [
    ...limit.notes,
    ...(needsShell(limit) && !hasBash
      ? ['codex reads files through its shell, so it can run any command that its sandbox allows.']
      : []),
    ...noteOn(limit.tools.filter(({scope}) => scope).map(ruleOf), 'codex cannot keep to the scope of'),
  ]
}
