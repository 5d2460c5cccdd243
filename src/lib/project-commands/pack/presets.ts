export const ROLES = ['backend', 'frontend', 'mobile', 'qa', 'debug', 'pm'] as const
export type Role = (typeof ROLES)[number]

export const PRESET_NAMES = ['all', 'fullstack', 'backend', 'frontend', 'mobile'] as const
export type Preset = (typeof PRESET_NAMES)[number]

export const PRESETS: Record<Preset, readonly Role[]> = {
  all: ROLES,
  fullstack: ['backend', 'frontend', 'qa', 'debug', 'pm'],
  backend: ['backend', 'qa', 'debug', 'pm'],
  frontend: ['frontend', 'qa', 'debug', 'pm'],
  mobile: ['mobile', 'qa', 'debug', 'pm'],
}

export const STACKS = ['node', 'python', 'go', 'rust', 'other'] as const
export type Stack = (typeof STACKS)[number]

export interface Selection {
  preset: Preset
  stack: Stack
}

export const ORCHESTRATOR_SKILL = 'oma-orchestrator'

export function skillOf(role: Role): string {
  return `oma-${role}`
}

export function usesStack(preset: Preset): boolean {
  return PRESETS[preset].includes('backend')
}
