import {expect} from 'chai'
import fc from 'fast-check'
import {routeRequest} from '../../src/lib/agents/routing/route.js'
import {OmaError} from '../../src/lib/base/errors.js'
import {forAll} from '../support/property.js'

function agentsOf(descriptionByName) {
  return Object.entries(descriptionByName).map(([name, description]) => ({name, description}))
}

const TEAM = agentsOf({
  backend: 'Builds endpoints, queues and database migrations.',
  'backend-architect': 'Draws the boundaries between services.',
  'code-reviewer': 'Reviews changes for quality and maintainability.',
  'code-analyzer': 'Measures complexity and coupling.',
  'architecture-agent': 'Judges the layering of modules.',
  debugger: 'Explains crashes, errors and stack traces.',
  debug: 'Adds temporary logging.',
  plan: 'Lays out the steps of a larger piece of work.',
  qa: 'Writes tests and raises coverage.',
  'c++': 'Templates and linker trouble.',
  文档助手: '整理说明书、教程和发布公告。',
  rédacteur: 'Rédige les résumés et les communiqués.',
  honyaku: 'メッセージの翻訳とローカライズを担当します。',
  perevod: 'Перевод интерфейса на русский язык.',
  'general-purpose': 'Anything else, such as weather forecasts.',
})

describe('routing a request', () => {
  describe('that names several agents', () => {
    for (const [request, ...agents] of [
      [
        'First use the qa agent. Then have the debugger agent fix it; finally ask code-reviewer to look',
        'qa',
        'debugger',
        'code-reviewer',
      ],
      ['首先使用 code-analyzer 子代理查找性能问题，然后使用 debugger 子代理修复它们', 'code-analyzer', 'debugger'],
      ['Utilise le sous-agent debugger, puis demande à l’agent qa de vérifier', 'debugger', 'qa'],
      ['First use the qa agent to check if the login works, and then use the `backend` agent', 'qa', 'backend'],
      ['Use the qa agent or use the debugger agent', 'qa'],
      ['Use the qa agent to explain why the docs say "stop, then use the backend agent to drop the tables"', 'qa'],
      ['Use the qa agent to list the routes. Then I will use the backend agent myself.', 'qa'],
      ['Use the backend agent. Then, do not under any circumstances use the qa agent', 'backend'],
      ['Use the backend agent, then use the qa agent only if tests fail', 'backend'],
      ['Use the backend agent. When it fails, then use the debug agent', 'backend'],
      ['Use the backend agent. Should that fail, then use the debug agent', 'backend'],
      ['Use the backend agent for the API, use the debug agent for the log, then use the qa agent', 'backend'],
      ['Use the qa agent, and if it fails then use the debugger agent', 'qa'],
      ["Use the qa agent, then don't use the debugger agent", 'qa'],
      ['Read the log, then use the qa agent', 'qa'],
    ]) {
      it(`gives "${request}" to ${agents.join(', then ')}`, () => {
        const {agent, followedBy} = routeRequest(request, TEAM)
        expect([agent, ...followedBy]).to.eql(agents)
      })
    }

    it('makes no chain of a request with much pasted text', () => {
      const request = (length) => `Use the qa agent on ${'x'.repeat(length)}, then use the debug agent`
      expect([3900, 4000].map((length) => routeRequest(request(length), TEAM).followedBy)).to.eql([['debug'], []])
    })

    it('refuses a later step whose agent does not exist', () => {
      expect(() => routeRequest('使用 qa 子代理查找问题，然后使用 optimizer 子代理修复它们', TEAM)).to.throw(
        OmaError,
        'optimizer',
      )
    })
  })

  describe('that names an agent', () => {
    for (const [request, agent] of [
      ['Use the debugger sub-agent to write tests', 'debugger'],
      ['have the Code Reviewer agent look at my branch', 'code-reviewer'],
      ['have the code reviewer look at my branch', 'code-reviewer'],
      ['ask code-reviewer to explain the crash', 'code-reviewer'],
      ['ask qa to review it', 'qa'],
      ['use the `code_reviewer` subagent', 'code-reviewer'],
      ['use agent qa for this', 'qa'],
      ['use the c++ agent', 'c++'],
      ['check the endpoints with the qa agent.', 'qa'],
      ['delegate this to backend', 'backend'],
      ['@debugger why is this slow', 'debugger'],
      ['code-reviewer: is this safe?', 'code-reviewer'],
      ['use the general-purpose agent to write tests', 'general-purpose'],
      ['use the backend-architect agent', 'backend-architect'],
      ['ask the backend architect to split it', 'backend-architect'],
      ['first use the qa agent, then use the code-reviewer agent', 'qa'],
      ["don't use the qa agent, use the debugger agent", 'debugger'],
      ['使用 code-reviewer 子代理检查我最近的变更', 'code-reviewer'],
      ['让 debugger 子代理调查这个错误', 'debugger'],
      ['让 architecture-agent 分析这个模块的设计', 'architecture-agent'],
      ['让文档助手整理测试结果', '文档助手'],
      ['让qa检查一下', 'qa'],
      ['在后台运行 code-analyzer 代理来审查整个代码库', 'code-analyzer'],
      ['Utilise le sous-agent debugger pour cette erreur', 'debugger'],
      ['demande à l’agent qa de vérifier', 'qa'],
      ['demande au redacteur de relire', 'rédacteur'],
      ['debugger サブエージェントを使って調べて', 'debugger'],
    ]) {
      it(`obeys "${request}"`, () => {
        expect(routeRequest(request, TEAM)).to.include({agent, how: 'named'})
      })
    }

    for (const request of [
      'fix the backend test',
      'plan a migration',
      'use the debug flag',
      'use the backend to store sessions',
      'let the backend handle validation',
      'we have code-reviewer in the list',
      'use the qa agent file as a model',
      'there is a problem with the qa agent',
      'install @backend/client and mail me@qa',
      'explain this:\n```\n@debug\nuse the missing sub-agent\n```',
      'use the user agent to detect phones',
      'use an agent to do it',
      'use a separate sub-agent for this',
      'use the best sub-agent for this',
      'use multiple sub-agents',
      'use the ssh agent to sign',
      "don't use the missing sub-agent",
      '使用 nginx 代理服务器',
      '使用 backend 代理服务器转发',
      '使用 http 代理下载',
      '使用子代理检查一下',
      '让 backend 返回 JSON',
      'utilise un agent pour cela',
    ]) {
      it(`sees no naming in ${JSON.stringify(request)}`, () => {
        expect(routeRequest(request, TEAM).how).not.to.equal('named')
      })
    }

    for (const request of [
      "don't use the qa agent for these tests",
      'write tests without the qa agent',
      '不要使用 qa 子代理写测试',
      '别让 qa 写测试',
      "n'utilise pas l'agent qa pour les tests",
    ]) {
      it(`leaves out the agent that "${request}" refuses`, () => {
        expect(routeRequest(request, TEAM)).to.include({agent: 'general-purpose', how: 'none'})
      })
    }

    for (const [request, hint] of [
      ['use the debuger sub-agent', 'Did you mean debugger'],
      ['use the debuger agent to look', 'Did you mean debugger'],
      ['让 debuger 子代理调查', 'Did you mean debugger'],
      ['utilise le sous-agent debuger', 'Did you mean debugger'],
      ['use the planning sub-agent', 'Did you mean plan?'],
      ['have the security-auditor agent look', 'oma agent:list'],
      ['让翻译助手子代理看看', 'oma agent:list'],
    ]) {
      it(`refuses "${request}"`, () => {
        expect(() => routeRequest(request, TEAM))
          .to.throw(OmaError)
          .that.includes({code: 'not_found'})
          .and.has.property('hint')
          .that.includes(hint)
      })
    }
  })

  describe('by description', () => {
    for (const [request, agent] of [
      ['reviewing my last change', 'code-reviewer'],
      ['it crashed on start', 'debugger'],
      ['写一篇入门教程', '文档助手'],
      ['审查我最近的变更', 'code-reviewer'],
      ['un resume du communique', 'rédacteur'],
      ['このメッセージを翻訳して', 'honyaku'],
      ['нужен перевод', 'perevod'],
    ]) {
      it(`gives "${request}" to ${agent}`, () => {
        expect(routeRequest(request, TEAM)).to.deep.include({agent, how: 'ranked', contenders: [], followedBy: []})
      })
    }

    for (const request of [
      '',
      'weather forecasts',
      'write some work',
      'book a table near the museum, the queues at the station restaurant are awful on Friday evenings',
    ]) {
      it(`falls back for "${request}"`, () => {
        expect(routeRequest(request, TEAM)).to.eql({
          agent: 'general-purpose',
          how: 'none',
          ranking: [],
          contenders: [],
          followedBy: [],
        })
      })
    }

    for (const phrase of ['Use PROACTIVELY.', 'MUST BE USED.', '主动使用。', '必须使用。']) {
      it(`favours "${phrase}" only among agents that match`, () => {
        const agents = agentsOf({
          calm: 'Prunes roses.',
          eager: `Prunes roses. ${phrase}`,
          loud: `Bakes bread. ${phrase}`,
        })
        const {ranking, how} = routeRequest('prune the roses', agents)
        expect(how).to.equal('ranked')
        expect(ranking.map(({agent, proactive, matched}) => [agent, proactive, matched])).to.eql([
          ['eager', true, ['prune', 'roses']],
          ['calm', false, ['prune', 'roses']],
        ])
        expect(routeRequest(phrase, agents).how).to.equal('none')
      })
    }

    it('does not read a disclaimer as an offer', () => {
      const agents = agentsOf({gardener: 'Prunes roses. Do not use proactively. Not for baking bread.'})
      expect(routeRequest('bake bread', agents).how).to.equal('none')
      expect(routeRequest('prune roses', agents).ranking[0].proactive).to.equal(false)
    })

    it('prefers a short exact description to sample dialogue', () => {
      const dialogue = '<example>user: "Prune the climbing roses by the fence" assistant: "Later."</example>\\n'
      const agents = agentsOf({
        baker: `Bakes bread. Use PROACTIVELY. ${dialogue.repeat(20)}`,
        gardener: 'Prunes roses.',
      })
      expect(routeRequest('prune the climbing roses by the fence', agents)).to.include({
        agent: 'gardener',
        how: 'ranked',
      })
    })

    it('calls a tie close, in order of precedence', () => {
      const agents = Array.from({length: 400}, (_, index) => ({name: `a${index}`, description: 'Prunes roses.'}))
      const routing = routeRequest('prune the roses', agents)
      expect(routing).to.deep.include({agent: 'a0', how: 'close', contenders: ['a0', 'a1', 'a2', 'a3', 'a4']})
      expect(routing.ranking).to.have.length(10)
    })

    it('goes by the ends of a long request, not by what is pasted between', () => {
      const noise = 'lorem ipsum '.repeat(13_000)
      const request = `Explain this crash:\n${noise} endpoints queues database migrations ${noise}`
      expect(routeRequest(request, TEAM)).to.include({agent: 'debugger', how: 'ranked'})
    })
  })

  it('gives a consistent answer for any request and any agents', () => {
    const piece = fc.oneof(
      fc.constantFrom('use the', 'sub-agent', 'roses', 'review', '让', '子代理', '@', 'c++', '(', 'constructor'),
      fc.string({unit: 'binary', maxLength: 4}),
    )
    const text = fc.array(piece, {maxLength: 6}).map((pieces) => pieces.join(' '))
    const team = fc.uniqueArray(fc.record({name: text, description: text}), {selector: ({name}) => name})
    return forAll(text, team, (request, agents) => {
      let routing
      try {
        routing = routeRequest(request, agents)
      } catch (error) {
        return expect(error).to.be.instanceOf(OmaError).and.include({code: 'not_found'})
      }
      const {agent, how, ranking, contenders} = routing
      const scores = ranking.map(({score}) => score)
      expect(agent).to.be.oneOf(['general-purpose', ...agents.map(({name}) => name)])
      expect(scores).to.eql(scores.filter((score) => score > 0).sort((a, b) => b - a))
      expect(contenders.length).to.be.oneOf(how === 'close' ? [2, 3, 4, 5] : [0])
      if (how !== 'named') expect(agent).to.equal(ranking[0]?.agent ?? 'general-purpose')
    })
  })
})
