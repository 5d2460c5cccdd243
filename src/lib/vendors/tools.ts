import type {ToolKind} from './contract.js'

/** oma's tool names, which are the ones most agent files use. Adapters translate them. */
export const TOOLS = {
  Read: {kind: 'read', description: 'Read a file'},
  Glob: {kind: 'read', description: 'List folders and find files by name'},
  Grep: {kind: 'read', description: 'Search in files'},
  Edit: {kind: 'edit', description: 'Change part of a file'},
  Write: {kind: 'edit', description: 'Create or replace a file'},
  NotebookEdit: {kind: 'edit', description: 'Change a Jupyter notebook'},
  Bash: {kind: 'shell', description: 'Run shell commands'},
  WebFetch: {kind: 'other', description: 'Fetch a web page'},
  WebSearch: {kind: 'other', description: 'Search the web'},
  TodoWrite: {kind: 'other', description: 'Keep a to-do list'},
  Skill: {kind: 'other', description: 'Load a skill'},
  Task: {kind: 'other', description: "Delegate to the vendor's own sub-agents"},
} as const satisfies Record<string, {kind: ToolKind; description: string}>

export type ToolName = keyof typeof TOOLS

export function toolKind(name: string): ToolKind {
  return Object.hasOwn(TOOLS, name) ? TOOLS[name as ToolName].kind : 'other'
}
