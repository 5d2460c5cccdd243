/** The ways to address an agent in English, French, Chinese and Japanese. All patterns read folded text. */

export interface Phrase {
  /** What stands just before the name. */
  before: RegExp
  after: RegExp
  /** Too loose for a name like "backend", which may be the subject; safe for one like "code-reviewer". */
  rolesOnly: boolean
}

const OPEN = '[\\s"\'`*“「«]*'
const CLOSE = '[\\s"\'`*”」»]*'
const THE = '(?:(?:the|my|our|your|an?) )?'
export const AGENT = String.raw`(?:sub[- ]?)?agent\b(?![-/']|\.\w| (?:files?|definitions?|prompt|config\w*|strings?|headers?)\b)`
const USE = String.raw`\b(?:use|using|run|invoke|call|launch|spawn|start|try)`
const ASK = String.raw`\b(?:ask|tell|get|want|need|like)`
const HAVE = String.raw`(?<!\b(?:i|we|you|they) )\b(?:have|let)`
const DELEGATE = String.raw`\b(?:delegate|assign|hand)(?: (?:this|it|that))?(?: task)?(?: over| off)? to`
const WITH = String.raw`(?<!\b(?:problems?|issues?|bugs?|wrong) )\b(?:with|via)`
const ADDRESS = `(?:${USE}|${ASK}|${HAVE}|${DELEGATE}|${WITH}|\\b(?:give|send|pass) (?:this|it|that) to)`
const TASK =
  '(?:look|take|check|review|investigate|analy[sz]e|fix|find|write|test|audit|examine|inspect|go|do|handle|design|' +
  String.raw`plan|build|implement|run|verify|update|explain|add|create|optimi[sz]e|refactor|debug|draft)\b`
const CLAUSE_END = String.raw`(?:$|[,;:!?\n。]|\.(?!\w))`

const FRENCH_ASK = String.raw`\b(?:demande[rz]?|(?:fais|faites|faire) appel|(?:confie|delegue)[rz]?(?: \S+){0,3}) (?:a|au)`
const FRENCH_USE = String.raw`\b(?:(?:utilise|lance|appelle|invoque|laisse)[rz]?(?: pas| en arriere[- ]plan)?|avec|via)`
const FRENCH_ADDRESS = `(?:${FRENCH_ASK}|${FRENCH_USE}) (?:le |l'|mon |notre )?`

const CHINESE_ASK = '(?:让|讓|(?<!申)[请請]|叫|派|由|交[给給]|委[托派]给?)'
const CHINESE_USE = '(?:(?<![应應作禁停费采通])用|运行|運行|启动|啟動|通过)(?:一下)?'
const CHINESE_ADDRESS = `(?:${CHINESE_ASK}|${CHINESE_USE})`
const CHINESE_AGENT = `(?:子?代理(?!服务|服務|模式|配置|请求|地址|转发)|子?智能体|${AGENT})(?!的)`
const CHINESE_TASK = '(?:来|去|帮|看|检查|审查|调查|分析|整理|修复|测试|处理|排查|设计|实现|写|编写|查|找|做|优化)'

function phrase(before: string, after: string, {rolesOnly = false} = {}): Phrase {
  return {
    before: new RegExp(`(?:${before})${OPEN}$`),
    after: new RegExp(`^${CLOSE}(?:${after})`),
    rolesOnly,
  }
}

export const PHRASES: Phrase[] = [
  phrase(`${ADDRESS} ${THE}`, AGENT),
  phrase(`(?<=\\b(?:without|not|instead of|rather than) )${THE}`, AGENT),
  phrase(`${ADDRESS} ${THE}(?:sub[- ]?)?agent(?: named| called|:)?`, ''),
  phrase('(?<![\\w.`/-])@(?:agent-)?', String.raw`(?![(=]|\s*(?:annotation|decorator|tag|注解))`),
  phrase(String.raw`\b(?:ask|tell|use) `, String.raw`to\b`),
  phrase(`${HAVE} `, TASK),
  phrase(`${DELEGATE} `, CLAUSE_END),
  phrase(
    `(?:${USE}|${ASK}|${DELEGATE}) ${THE}`,
    String.raw`(?:to|on|for|and|about|in (?:the )?background)\b|${CLAUSE_END}`,
    {
      rolesOnly: true,
    },
  ),
  phrase(`${HAVE} ${THE}`, TASK, {rolesOnly: true}),
  phrase(`${USE} in (?:the )?background,? ${THE}`, AGENT),
  phrase('^', '[,:]', {rolesOnly: true}),
  phrase('^', `${AGENT}[,:]`),

  phrase(`${FRENCH_ADDRESS}(?:sous[- ])?agent(?: de)? `, ''),
  phrase(`${FRENCH_ASK} `, String.raw`de\b|d'`),
  phrase(FRENCH_ADDRESS, String.raw`(?:pour|de|sur|en)\b|d'|${CLAUSE_END}`, {rolesOnly: true}),

  phrase(CHINESE_ADDRESS, CHINESE_AGENT),
  phrase(`${CHINESE_ADDRESS}(?:子?代理|子?智能体)`, ''),
  phrase(CHINESE_ASK, CHINESE_TASK),
  phrase(CHINESE_ASK, '(?![\\s的])', {rolesOnly: true}),
  phrase(CHINESE_USE, `${CHINESE_TASK}|[对把给]|在[后後]台|${CLAUSE_END}`, {rolesOnly: true}),

  phrase('', '(?:サブ)?エージェント(?:を使(?!わ)|で|に)'),
]

/** The endings of names for somebody, rather than for a subject. */
export const ROLE_ENDING = /(?:[a-z]{3}(?:er|or|ist|yst)|architect|expert|agent|助手|专家|專家|代理|[员員师師官者])$/

/** What stands just before a phrase and reverses it: "don't use", "n'utilise pas", 不要使用. */
export const NEGATION = new RegExp(
  String.raw`(?:(?:\b(?:not|never|dont|without|avoid|stop|instead of|rather than|no need to|sans|pas)|n't)(?: ever| to)? |` +
    String.raw`\bn'|\bne |(?:不要|不用|不必|不需要|无需|禁止|(?<![分特识区])[别別]|[不勿])再?[使调]?)$`,
)

/** What stands just before a phrase and makes it the next step: a clause that opens with "then". */
export const THEN = new RegExp(
  String.raw`(?:[.,;!\n。]|\band|\bet) ?(?:then|afterwards?|after that|next|finally|lastly|puis|ensuite|enfin|` +
    '然后|然後|接着|接著|之后|之後|随后|最后|最後|再)再?,? ?(?:please |[使调])?$',
)

/** With one of these, a later step may not be wanted at all. "Check if" sets no condition. */
export const CONDITION =
  /(?<!\b(?:check|see|test|verify|out) )\b(?:if|when|unless|otherwise|else|in case|only|si|sinon)\b|(?:^|[.,;\n] ?)should\b|如果|否则|否則|要是|若|的话/

const ANY_NAME = String.raw`(?<name>[\p{L}\p{N}][\p{L}\p{N}_.-]{0,60}(?: [\p{L}\p{N}_.-]{1,30}){0,2}?)`
const LATIN_NAME = String.raw`(?<name>[a-z][\w-]{1,60})`
const QUOTE = '["\'`*“”「」]{0,2}'

/** Phrases that address an agent whatever its name. Each captures `name`, and `sub` if it says "sub-agent". */
export const OPEN_PHRASES: RegExp[] = [
  String.raw`(?:${USE}|\bask|${HAVE}|${DELEGATE}) (?:the |my |our )?${QUOTE}${ANY_NAME}${QUOTE} (?=(?<sub>sub)?)${AGENT}`,
  `${FRENCH_ADDRESS}(?<sub>sous[- ])?agent ${QUOTE}${LATIN_NAME}`,
  `${CHINESE_ADDRESS} ?${QUOTE}${LATIN_NAME}${QUOTE} ?(?=(?<sub>子|sub)?)${CHINESE_AGENT}`,
  String.raw`${CHINESE_ADDRESS} ?${QUOTE}(?<name>\p{sc=Han}{1,8}?(?:助手|专家|员|师))${QUOTE} ?(?<sub>子)代理(?!的)`,
].map((source) => new RegExp(source, 'gu'))

/** Words that describe or count agents, and name none: "use a separate sub-agent". */
export const NOT_A_NAME = new RegExp(
  String.raw`\b(?:an?|the|this|that|any|some|one|each|every|another|other|which\w*|what\w*|same|right|best|most|new|` +
    'appropriate|suitable|relevant|correct|proper|separate|different|dedicated|speciali[sz]ed|available|default|' +
    String.raw`first|second|next|last|previous|background|your|it|to|for|of|in|on|with|and|as|pour|de|qui|le|approprie|adapte)(?![\w-])(?<!-\w+)`,
)
