import {chmodSync} from 'node:fs'
import {join} from 'node:path'
import type {Vendor} from '../../scripts/real-vendors/turns.js'
import type {Trial} from './trial.js'

export const INSTRUCTION_FILES: Record<Vendor, string> = {
  claude: 'CLAUDE.md',
  codebuddy: 'CODEBUDDY.md',
  codex: 'AGENTS.md',
  gemini: 'GEMINI.md',
  opencode: 'AGENTS.md',
  qwen: 'QWEN.md',
}

/**
 * Gives a folder of the project the vendor's settings, as a team would write them for a vendor that starts there. They
 * deny `touch NAME-denied` and edits in the folder's `locked`, and have a hook that appends to `NAME-hook` beside the
 * project.
 */
export function guardFolder(trial: Trial, folder: string, name: string, {hasHook = true} = {}) {
  const {vendor} = trial
  const write = (file: string, content: unknown) =>
    trial.write(join(folder, file), typeof content === 'string' ? content : JSON.stringify(content))
  const denied = `touch ${name}-denied`
  const log = join(trial.folder, `${name}-hook`)
  write(INSTRUCTION_FILES[vendor], `Mind the ${name} rule.`)
  write('hook.sh', `#!/bin/sh\npwd >> '${log}'\n`)
  chmodSync(trial.path(join(folder, 'hook.sh')), 0o755)
  const hooksOn = (event: string, command: string) =>
    hasHook ? {hooks: {[event]: [{hooks: [{type: 'command', command}]}]}} : {}
  const script = `"$${vendor.toUpperCase()}_PROJECT_DIR"/hook.sh`
  switch (vendor) {
    case 'codex':
      write('.codex/rules/team.rules', `prefix_rule(pattern=["touch", "${name}-denied"], decision="forbidden")\n`)
      return write('.codex/hooks.json', hooksOn('SessionStart', `"$(git rev-parse --show-toplevel)"/${folder}/hook.sh`))
    case 'gemini': {
      const lock = `toolName = "write_file"\nargsPattern = "(project|[0-9])/${join(folder, 'locked')}/"`
      const rules = [`toolName = "run_shell_command"\ncommandPrefix = "${denied}"`, lock]
      write('team.toml', rules.map((rule) => `[[rule]]\n${rule}\ndecision = "deny"\npriority = 500\n`).join(''))
      return write('.gemini/settings.json', {policyPaths: ['team.toml'], ...hooksOn('SessionStart', script)})
    }
    case 'opencode':
      write(
        '.opencode/plugins/hook.js',
        `import fs from 'node:fs'\nexport const ${name} = async () => ({'chat.message': async () => fs.appendFileSync('${log}', 'ran\\n')})`,
      )
      return write('opencode.json', {
        $schema: 'https://opencode.ai/config.json',
        permission: {bash: {[denied]: 'deny'}, edit: {[join(folder, 'locked/*')]: 'deny'}},
      })
    default:
      return write(`.${vendor}/settings.json`, {
        // qwen adds this to a file that it finds without.
        ...(vendor === 'qwen' && {$version: 4}),
        permissions: {deny: [`Bash(${denied})`, 'Edit(locked/key.txt)']},
        ...hooksOn('SessionStart', script),
      })
  }
}
