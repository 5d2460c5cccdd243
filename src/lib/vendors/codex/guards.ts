import {createHash} from 'node:crypto'
import {fieldsOf} from '../../base/fields.js'
import {bansIn, isLeftOut, isMcp, type Limits, openBans} from '../common/bans.js'
import {bridgeOf, type HookGroup, hooksOffError, isPortableHook} from '../common/bridge.js'
import {tomlValue} from '../common/quoting.js'
import {isEmpty} from '../common/settings-file.js'
import {parseRules} from '../common/tool-limit.js'
import type {AgentRule, Hook, VendorRequest} from '../contract.js'
import {toolKind} from '../tools.js'
import {configFiles, configIn} from './config-files.js'
import {hasTool, needsShell} from './limits.js'
import {trustInWorktree} from './trust.js'

/** The name under which codex keeps what it knows of the hooks on its command line. */
const FLAGS_SOURCE = '/<session-flags>/config.toml'
/** codex reads with shell commands and searches the web on the server, so no hook sees a call to one of these. */
const UNSEEN_TOOLS = ['Read', 'Glob', 'Grep', 'WebFetch', 'WebSearch']

export function enforces(rule: AgentRule, limits: Limits): boolean {
  if (rule.kind === 'maxTurns') return false
  if (rule.kind === 'hook') return isPortableHook(rule) && !namesUnseenTool(rule)
  const kind = toolKind(rule.tool)
  if (isMcp(rule.tool) || kind === 'edit') return true
  if (kind === 'other') return isLeftOut(rule, limits)
  const limit = limits.tools && parseRules(limits.tools)
  if (limit && !needsShell(limit)) return true
  // It has no tool for reading but the shell, so it cannot do without that, and a ban on some files would mean nothing.
  return kind === 'shell' ? rule.scope !== undefined : !rule.scope && limit !== null && hasTool(limit, 'Bash')
}

function namesUnseenTool({matcher = ''}: Hook): boolean {
  return matcher.split(/\W+/).some((word) => UNSEEN_TOOLS.includes(word))
}

/** The settings and files that make the agent's hooks and bans hold, and in a worktree those of the project. */
export function guardsOf(request: VendorRequest): {settings: string[]; files: Record<string, string>} {
  const bans = bansIn(request.rules)
  // Its patch tool cannot be taken off a list.
  const edits = bans.filter((ban) => toolKind(ban.tool) === 'edit' && request.access !== 'read-only')
  const commands = bans.filter(({tool, scope}) => tool === 'Bash' && scope)
  const bridge = bridgeOf(request, [...new Set([...openBans(request), ...edits, ...commands])])
  // Its one web tool both searches and opens pages.
  const web = bans.some(({tool}) => tool.startsWith('Web')) ? ['web_search="disabled"'] : []
  const {projects, hookStates} = trustInWorktree(request)
  const settings = [...web, ...(isEmpty(projects) ? [] : [`projects=${tomlValue(projects)}`])]
  if (!bridge)
    return {
      settings: [...settings, ...(isEmpty(hookStates) ? [] : [`hooks.state=${tomlValue(hookStates)}`])],
      files: {},
    }
  refuseWithHooksOff(request)
  const trust = Object.entries(bridge.hooks).flatMap(([event, groups]) => {
    const label = event.replace(/\B[A-Z]/g, '_$&').toLowerCase()
    return groups.map((group, position) => [
      `${FLAGS_SOURCE}:${label}:${position}:0`,
      {trusted_hash: hashOf(label, group)},
    ])
  })
  return {
    settings: [
      ...settings,
      `hooks=${tomlValue({...bridge.hooks, state: {...hookStates, ...Object.fromEntries(trust)}})}`,
    ],
    files: bridge.files,
  }
}

/**
 * codex runs a hook only if it has this hash of it on record. Its flag to do without would also run the hooks that the
 * user has not reviewed. The keys are in the order of the alphabet.
 */
function hashOf(label: string, {matcher, hooks}: HookGroup): string {
  const handlers = hooks.map(({command, timeout, type}) => ({async: false, command, timeout, type}))
  const identity = {event_name: label, hooks: handlers, matcher: label === 'session_start' ? matcher : undefined}
  return `sha256:${createHash('sha256').update(JSON.stringify(identity)).digest('hex')}`
}

function refuseWithHooksOff(request: VendorRequest): void {
  for (const path of configFiles(request)) {
    const features = fieldsOf(configIn(path, 'whether hooks are on').features)
    const off = ['hooks', 'codex_hooks'].find((name) => features[name] === false)
    if (off) throw hooksOffError(`features.${off}`, path)
  }
}
