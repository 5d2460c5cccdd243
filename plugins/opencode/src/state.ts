import type {UserPlace, VendorState} from 'oma/plugin'

export function state({env, home}: UserPlace): VendorState {
  const bases = [
    env.XDG_DATA_HOME || `${home}/.local/share`,
    env.XDG_STATE_HOME || `${home}/.local/state`,
    env.XDG_CONFIG_HOME || `${home}/.config`,
  ]
  return {
    folders: [
      ...bases.map((base) => `${base}/opencode`),
      ...(env.OPENCODE_CONFIG_DIR ? [env.OPENCODE_CONFIG_DIR] : []),
    ],
    // It talks to any provider, with that provider's own key.
    keyVariables: ['OPENCODE', 'ANTHROPIC', 'OPENAI', 'GEMINI', 'GOOGLE', 'OPENROUTER'].map(
      (name) => `${name}_API_KEY`,
    ),
  }
}
