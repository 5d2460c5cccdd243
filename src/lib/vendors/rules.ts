import {oneLine} from '../base/text.js'
import {banText, isLeftOut, type Limits} from './common/bans.js'
import type {AgentRule, VendorAdapter} from './contract.js'

/** A guard keeps an agent from doing something, so a run must not go ahead without it. */
export function isGuard(rule: AgentRule): boolean {
  return rule.kind === 'ban' || (rule.kind === 'hook' && rule.blocks)
}

export function isEnforced(rule: AgentRule, adapter: VendorAdapter, limits: Limits): boolean {
  if (adapter.enforces) return adapter.enforces(rule, limits)
  return rule.kind === 'ban' && adapter.enforcesReadOnly && isLeftOut(rule, limits)
}

export function ruleText(rule: AgentRule): string {
  if (rule.kind === 'maxTurns') return `maxTurns: ${rule.turns}`
  if (rule.kind === 'ban')
    return `the ban on ${banText(rule)}${rule.except ? ` but for ${rule.except.join(' and ')}` : ''}`
  const {command, url, type} = rule.handler
  return `the ${rule.event} hook "${oneLine(String(command ?? url ?? type), 60)}"`
}

export function rulesText(rules: AgentRule[]): string {
  return [...new Set(rules.map(ruleText))].join(', ')
}
