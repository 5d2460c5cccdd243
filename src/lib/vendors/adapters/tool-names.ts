import type {ToolName} from '../tools.js'

/** A vendor's own names for each of oma's tools. An empty list means that it has no such tool. */
export type ToolNames = Record<ToolName, readonly string[]>
