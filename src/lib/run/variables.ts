import {currentEnv, type Variables} from '../base/environment.js'
import {PORTS_PER_RUN} from '../process/ports.js'
import type {TaskSpec} from '../store/task-spec.js'

/** Whoever has these can run code on every worker. */
const WITHHELD = {OMA_QUEUE_URL: undefined, OMA_QUEUE_SECRET: undefined}

/** What a run's agent, checks and set-up get on top of oma's own environment. */
export function variablesFor({id, agent, policy, hasWorktree}: TaskSpec, port: number): Variables {
  const own = {
    ...WITHHELD,
    OMA_AGENT: agent.name,
    OMA_TASK: id,
    OMA_PORT: String(port),
    // Most servers read this. Sharing one port, parallel tasks would test each other's code.
    ...(hasWorktree && {PORT: String(port)}),
  }
  const known: Variables = {...currentEnv(), ...own}
  const expand = (text: string): string =>
    text.replace(/\$(?:\$|\{(\w+)\}|([A-Za-z_]\w*))/g, (_match, braced?: string, bare?: string) => {
      const name = braced ?? bare
      return name === undefined ? '$' : Object.hasOwn(known, name) ? (known[name] ?? '') : ''
    })
  return {...own, ...Object.fromEntries(Object.entries(policy.env).map(([name, value]) => [name, expand(value)]))}
}

/** For the agent's system prompt. */
export function portsRule(port: number): string {
  return `Ports ${port} to ${port + PORTS_PER_RUN - 1} are yours alone, and OMA_PORT has the first. Start any server on one of them.`
}
