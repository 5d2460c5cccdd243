import {fieldsOf} from '../../base/fields.js'
import type {ToolKind, VendorEvent} from '../contract.js'
import {toolKind} from '../tools.js'
import {briefOf} from './json.js'
import {RecentMap} from './recent.js'
import type {ToolNames} from './tool-limit.js'

export type ToolOutcome = 'ok' | 'error' | 'refused'

const DETAIL_KEYS = 'command pattern file_path notebook_path dir_path path url query skill description prompt'.split(
  ' ',
)

/** Pairs each result with its call. Vendors repeat a refusal in several events; it is reported once. */
export class ToolCalls {
  private readonly calls = new RecentMap<{tool: string; detail: string; refused: boolean}>()

  constructor(private readonly names: ToolNames) {}

  start(id: string, tool: string, input: unknown): VendorEvent {
    const detail = DETAIL_KEYS.map((key) => briefOf(fieldsOf(input)[key])).find(Boolean) ?? ''
    this.calls.set(id, {tool, detail, refused: false})
    return {type: 'tool', tool, kind: this.kindOf(tool), detail}
  }

  /** What an open call was given to run. Undefined for a call that is not to the shell. */
  commandOf(id: string): string | undefined {
    const call = this.calls.get(id)
    return call && this.kindOf(call.tool) === 'shell' ? call.detail : undefined
  }

  /** `fallbackTool` names a call that the stream never showed, as happens inside sub-agents. */
  finish(id: string, outcome: ToolOutcome, detail: string, fallbackTool = 'tool'): VendorEvent[] {
    const {tool, refused} = this.calls.get(id) ?? {tool: fallbackTool, refused: false}
    if (refused) return []
    if (outcome === 'refused') this.calls.set(id, {tool, detail, refused: true})
    else this.calls.delete(id)
    return [{type: 'tool_result', tool, kind: this.kindOf(tool), outcome, ...(outcome !== 'ok' && {detail})}]
  }

  private kindOf(tool: string): ToolKind {
    return toolKind(Object.entries(this.names).find(([, natives]) => natives.includes(tool))?.[0] ?? tool)
  }
}
