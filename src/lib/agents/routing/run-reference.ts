import {IN_BACKGROUND} from './background.js'

/** A request that may be about an earlier run. Only the project's records can tell whether it is. */
export interface RunReference {
  action: 'resume' | 'status'
  /** A run id, a session id, a vendor's conversation id, an agent's name or `latest`. */
  target: string
  /** The request calls it an agent, a run or a task. */
  isLabelled: boolean
  background: boolean
  /** What follows, as it was typed. */
  rest: string
}

const QUOTE = '["\'`“”「」]?'
const TARGET = String.raw`${QUOTE}(?<target>[\p{L}\p{N}_](?:[\p{L}\p{N}_./-]{0,220}[\p{L}\p{N}_])??)${QUOTE}`
const NOUN = String.raw`(?:background\s+)?(?:(?:sub-?|sous-)?agent|run|session|task|t[aâ]che)(?:\s*id)?`
const CHINESE_NOUN = '(?:[后後]台)?(?:子?代理|子?智能体|任[务務]|会话|會話)(?:会话)?'
const LABEL = String.raw`(?:the\s+|la\s+|le\s+|l['’])?(?:(?<label>${NOUN})[:\s]+)?${TARGET}(?<labelAfter>\s+${NOUN})?`
const CHINESE_LABEL = String.raw`\s*(?<label>${CHINESE_NOUN})?\s*${TARGET}\s*(?<labelAfter>${CHINESE_NOUN})?`
const PAUSE = String.raw`\s*(?:[,;:!，；：。！\n]|[.–—-](?=\s|$)|$)\s*`
const THEN = String.raw`(?:${PAUSE}(?:(?:and|et)\s+)?|\s+(?:and|to|with|et|pour)\b:?\s*)(?<rest>.*)`
const END = String.raw`\s*[.?!。？]?$`

const PATTERNS: [RunReference['action'], string][] = [
  [
    'resume',
    String.raw`(?:resume|continue(?:\s+with)?|reprends|reprenez|reprendre|continuez)\s+${LABEL}(?<background>\s+${IN_BACKGROUND})?${THEN}`,
  ],
  [
    'resume',
    String.raw`(?<background>在?[后後]台)?(?:恢复|恢復|继续|繼續)${CHINESE_LABEL}(?:${PAUSE}|\s*[并並来]|\s+(?![\s的])(?=\p{sc=Han}))(?<rest>.*)`,
  ],
  ['status', String.raw`(?:(?:check|show|get|what(?:\s+is|['’]s))\s+)?(?:the\s+)?status\s+of\s+${LABEL}${END}`],
  ['status', String.raw`check\s+on\s+${LABEL}${END}`],
  ['status', String.raw`check\s+${LABEL}(?:['’]s)?\s+status${END}`],
  ['status', String.raw`(?:v[ée]rifie[rz]?|quel\s+est)\s+(?:l['’][ée]tat|le\s+statut)\s+de\s+${LABEL}${END}`],
  ['status', `(?:检查|檢查|查看|查询|查詢)(?:一下)?${CHINESE_LABEL}的?(?:状态|狀態|进度)${END}`],
]
const READERS = PATTERNS.map(([action, source]) => ({
  action,
  pattern: new RegExp(String.raw`^(?:please,?\s+|[请請])?${source}`, 'isu'),
}))

/** Reads "Resume agent X, now ..." and "Check the status of task X", in English, French and Chinese. */
export function runReferenceIn(request: string): RunReference | undefined {
  for (const {action, pattern} of READERS) {
    const {target, label, labelAfter, background, rest = ''} = pattern.exec(request.trim())?.groups ?? {}
    if (target) return {action, target, isLabelled: Boolean(label ?? labelAfter), background: Boolean(background), rest}
  }
  return undefined
}
