import {type Fields, fieldsOf, isFields} from '../../base/fields.js'
import {shellWord} from '../../base/text.js'
import {textsOf} from './settings-file.js'

/** The `hooks` of a settings file, with `change` applied to each hook that runs a command. */
export function mapCommandHooks(hooks: unknown, change: (hook: Fields) => Fields): Fields {
  const changeHook = (hook: unknown): unknown =>
    isFields(hook) && typeof hook.command === 'string' ? change(hook) : hook
  const changeGroup = (group: unknown): unknown =>
    isFields(group) && Array.isArray(group.hooks) ? {...group, hooks: group.hooks.map(changeHook)} : group
  const events = Object.entries(fieldsOf(hooks))
  return Object.fromEntries(
    events.map(([event, groups]) => [event, Array.isArray(groups) ? groups.map(changeGroup) : groups]),
  )
}

/**
 * Makes a hook run as if the vendor had started in `folder`. Otherwise it would not find its script, and vendors let a
 * call through when its guard fails to start. `variables` are those in which the vendor names the project's folder.
 */
export function runningIn(folder: string, hook: Fields, variables: readonly string[]): Fields {
  if (hook.shell === 'powershell') return hook
  const command = String(hook.command)
  const mention = new RegExp(`\\$(\\{)?(?:${variables.join('|')})\\b`, 'g')
  const values = ['OMA_HOOK_FOLDER', ...variables].map((name) => `${name}=${shellWord(folder)}`)
  const enter = `cd ${shellWord(folder)} || exit 2; export ${values.join(' ')}`
  // A vendor may fill in its own variables before the shell sees the command.
  if (!Array.isArray(hook.args))
    return {...hook, command: `${enter}; ${command.replace(mention, '$$$1OMA_HOOK_FOLDER')}`}
  const placeholder = new RegExp(`\\$\\{(?:${variables.join('|')})\\}`, 'g')
  const words = [command, ...textsOf(hook.args)].map((word) => word.replace(placeholder, () => folder))
  return {...hook, command: 'sh', args: ['-c', `${enter}; exec "$@"`, 'sh', ...words]}
}
