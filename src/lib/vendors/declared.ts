import type {VendorAdapter} from './contract.js'

/** A vendor that only the config knows. oma cannot read its events, so it is judged by its exit code. */
export function declaredVendor(name: string, command: string): VendorAdapter {
  return {
    name,
    command,
    install: '',
    modelFlag: '--model',
    enforcesReadOnly: false,
    reportsTokens: false,
    invoke: ({prompt, persona, tools}) => ({
      args: [],
      approval: [],
      prompt: persona ? `${persona}\n\n# Task\n\n${prompt}` : prompt,
      notes: tools ? [`${name} is declared in the config, so the agent's tool limit is not enforced.`] : [],
    }),
    createReader: () => ({stdout: () => undefined}),
  }
}
