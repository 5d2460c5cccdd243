import {join} from 'node:path'
import {tempFolder} from '../base/environment.js'
import {OmaError} from '../base/errors.js'
import {namesIn} from '../base/files.js'
import {slugOf} from '../base/slug.js'
import {recovered} from '../recovery/recovered.js'
import {toRun} from '../store/record.js'
import {memoriesDir, readResultFile} from '../store/result-file.js'
import {overallStatus, type Run} from '../store/run.js'
import {resolveSession} from '../store/select.js'
import type {RunStore} from '../store/store.js'
import {isListedProcessAlive, tempFilePath, tempFilePrefix} from '../store/temp-files.js'

export interface AgentStatus {
  agent: string
  /** One of oma's statuses, or the word in another tool's result file. */
  status: string
  runs: Run[]
}

export interface StatusReport {
  session: string
  agents: AgentStatus[]
  warnings: string[]
}

/** How each agent of a session stands. oma's records decide; other tools' files count where it has none. */
export async function agentStatuses(store: RunStore, target: string, asked: string[]): Promise<StatusReport> {
  const session = resolveSession(store, target)
  const records = await recovered(store, store.runsOf(session))
  const recorded = [...new Set(records.map(({agent}) => agent))]
  const names = asked.length > 0 ? asked : recorded.length > 0 ? recorded : agentsOfOtherTools(store.root, session)
  let isKnown = records.length > 0
  const agents = names.map((agent): AgentStatus => {
    const ofAgent = records.filter((run) => slugOf(run.agent) === slugOf(agent))
    const runs = ofAgent.length > 0 ? ofAgent : records.filter(({task}) => task === agent)
    const status = overallStatus(runs) ?? statusFromOtherTools(store.root, session, agent)
    isKnown ||= status !== undefined
    return {agent, status: status ?? 'crashed', runs: runs.map(toRun)}
  })
  const warnings = records.flatMap(({owner, message}) => (owner ? [] : [message as string]))
  if (!isKnown) warnings.push(`There is no session "${session}" in ${store.root}. See what there is with: oma run:list`)
  return {session, agents, warnings}
}

function statusFromOtherTools(root: string, session: string, agent: string): string | undefined {
  if (/\.\.|[/\\\p{Cc}]|^$|.{100}/u.test(agent)) {
    throw new OmaError('invalid_input', `"${agent}" cannot be an agent id.`, 'Give names such as backend or qa.')
  }
  const own = readResultFile(join(memoriesDir(root), `result-${agent}-${session}.md`))
  if (own) return own.status
  const shared = readResultFile(join(memoriesDir(root), `result-${agent}.md`))
  if (shared && (shared.session ?? session) === session) return shared.status
  const isRunning = isListedProcessAlive(tempFilePath(session, agent, 'pid'))
  if (isRunning === undefined) return undefined
  return isRunning ? 'running' : 'crashed'
}

function agentsOfOtherTools(root: string, session: string): string[] {
  const between = (folder: string, prefix: string, suffix: string): string[] =>
    namesIn(folder)
      .filter((name) => name.startsWith(prefix) && name.endsWith(suffix))
      .map((name) => name.slice(prefix.length, -suffix.length))
  const finished = between(memoriesDir(root), 'result-', `-${session}.md`)
  return [...new Set([...finished, ...between(tempFolder(), tempFilePrefix(session), '.pid')])].filter(Boolean)
}
