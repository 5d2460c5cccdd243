import {type Mention, spokenText} from './mentions.js'
import {AGENT} from './phrases.js'

// "In the background" can also describe the work, as in "send the mails in the background", and 后台 is an admin site too.
// So it counts only as a clause of its own, or right beside the agent's name.

export const IN_BACKGROUND =
  '(?:in (?:the )?background|as a background (?:task|job|run|agent)|en (?:arri[eè]re[- ]plan|t[aâ]che de fond))'
const DO_THIS =
  '(?:(?:run|do|start|launch) (?:this|it|that)(?: task)? |run |(?:fais|lance|execute)[rz]?[- ](?:le|la|ca|cela) )'
const CHINESE_VERB = '(?:运行|運行|执行|執行|跑|启动|啟動)'
const AGENT_NOUN = `[\\s"'\`*”」]*(?:${AGENT}|子?代理|子?智能体)? ?`

const OWN_CLAUSE = new RegExp(
  [
    `^(?:please,? )?(?:${DO_THIS}?${IN_BACKGROUND} ?[,:]|${IN_BACKGROUND} (?:use|run|have|ask|let)\\b|${DO_THIS}${IN_BACKGROUND})`,
    `(?:[.,;!\\n] ?(?:and )?(?:please )?${DO_THIS}?|\\()${IN_BACKGROUND}(?:,? please)?[.!)]*$`,
    `(?:^|[,;。\\n] ?)请?(?:在|放到)?[后後]台${CHINESE_VERB}(?:即可|就行|吧)?(?:[,:。]|$)`,
  ].join('|'),
)
const BEFORE_NAME = new RegExp(
  `(?:${IN_BACKGROUND},? (?:the |le |l')?(?:(?:sous[- ])?agent )?|` +
    `(?:^|[,;。\\n请]|首先) ?在?[后後]台(?:${CHINESE_VERB}|使?用|调用|让|讓)(?:一下)?(?:子?代理)?)[\\s"'\`*“「]*$`,
)
const AFTER_NAME = new RegExp(
  `^${AGENT_NOUN},? ?(?:(?:to )?(?:run |work )?${IN_BACKGROUND}|在[后後]台(?:${CHINESE_VERB}|审查|检查|分析|调查))`,
)

/** Whether the request asks not to be waited for. `steps` are the places where it names its agents. */
export function asksForBackground(request: string, steps: Mention[]): boolean {
  const text = spokenText(request)
  return OWN_CLAUSE.test(text) || steps.some(({before, after}) => BEFORE_NAME.test(before) || AFTER_NAME.test(after))
}
