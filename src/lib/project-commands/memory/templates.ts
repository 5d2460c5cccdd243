export const SESSION_FILE = 'orchestrator-session.md'
export const BOARD_FILE = 'task-board.md'

/** Dashboards and users' scripts match on these headers and columns. */
export function memoryFiles(sessionId: string, now: Date): Record<string, string> {
  return {
    [SESSION_FILE]: `# Orchestrator Session

## ID: ${sessionId}
## Started: ${now.toISOString()}
## Status: idle

## Agents

| Agent ID | CLI | PID | Status | Task |
|---|---|---|---|---|

## Summary

- Total Tasks: 0
- Completed: 0
- Failed: 0
- Files Created: []
- Issues: []
`,
    [BOARD_FILE]: `# Task Board

## Session: ${sessionId}

| Agent | Status | Task |
|---|---|---|
`,
    '.gitkeep': '',
  }
}
