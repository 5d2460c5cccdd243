function words(list: string): string[] {
  return list.trim().split(/\s+/)
}

/** Grammar in English and French, and what descriptions say about agents rather than about work. */
export const STOP_WORDS = words(`
  a about above across after again against all also always am among an and any anything are aren as at be because been
  before being below between both but by can cannot could did didn do does doesn doing don done down during each either
  else etc even ever every everything few for from had has have having he her here him his how however i if in into is
  isn it its itself just let like ll many may me might more most much must my never no nor not nothing now of off on
  once one only onto or other our out over own per please re same shall she should since so some something still such
  than thanks that the their them then there these they this those though through to too two under until up upon us ve
  very via was wasn we were what whatever when whenever whether which while who whom whose why will with within without
  won would yes yet you your
  au aux avec ce ces cet cette dans de des du elle en est et il je la le les leur lors ma mes moi mon ne nos notre nous
  ou par pas peux pour qu quand que qui sa se ses son sont sur ta tes toi ton tu un une vos votre vous
  agent agents subagent subagents sub assistant commentary example examples expert experts immediately including invoke
  invoked master masters need needed needs pro proactive proactively senior specialist specialized specializes
  specializing use used uses using utilise utiliser utilisez want wants
`)

export const CHINESE_STOP_WORDS = words(`
  主动 主動 必须 必須 使用 子代理 智能体 专家 專家 专门 专注 专业 精通 擅长 负责 助手 立即 用于 适用 需要 进行 包括 提供 确保
  这个 那个 这些 那些 这段 一个 一下 一些 一份 一篇 一条 我们 你们 帮我 帮忙 可以 能否 什么 怎么 如何 是否 以及 或者 然后 所有 相关 时候
  的 了 和 与 或 在 是 我 你 把 请 吗 呢 吧 给 这 那 就 很 将 等
`)

/** Words of nearly any request to a coding agent. They tip a balance, and never make a match. */
export const GENERIC_WORDS = words(`
  add app application based best better build call change check code complex comprehensive create current development
  ensure existing feature file find first fix function get give go good handle help high implement improve issue keep
  know last line list look make management modern modify name new next problem project provide put read ready recent
  remove request right run see set show simple software start support system take task tell thing time today tool try
  turn update user way well work write
`)

/** Common Chinese words of the trade, so that a request and a description need not share a language. */
export const ENGLISH_BY_CHINESE = new Map(
  words(`
    审查:review 審查:review 评审:review 审核:review 审计:audit 调试:debug 排查:debug 除錯:debug 错误:error 錯誤:error
    报错:error 异常:exception 崩溃:crash 缺陷:bug 失败:fail 泄漏:leak 内存:memory 堆栈:stack 测试:test 測試:test
    单元:unit 覆盖率:coverage 回归:regression 验收:acceptance 质量:quality 安全:security 漏洞:vulnerability
    性能:performance 优化:optimize 重构:refactor 架构:architecture 设计:design 计划:plan 规划:plan 探索:explore
    搜索:search 查找:search 哪里:where 文档:documentation 翻译:translate 部署:deploy 监控:monitor 容器:container
    前端:frontend 后端:backend 後端:backend 移动端:mobile 手机:phone 安卓:android 推送:push 通知:notification
    页面:page 组件:component 表单:form 样式:style 界面:interface 浏览器:browser 接口:api 服务器:server 服务端:server
    数据库:database 数据:data 迁移:migration 查询:query 索引:index 缓存:cache 队列:queue 认证:authentication
    需求:requirement 产品:product 优先级:priority 依赖:dependency 日志:log 分析:analyze 代码库:codebase
    代码:code 文件:file 项目:project 功能:feature 函数:function 问题:problem 任务:task 系统:system 用户:user
    应用:application 工具:tool 开发:development 实现:implement 创建:create 生成:create 添加:add 编写:write 修复:fix
    修改:modify 变更:change 改动:change 更新:update 删除:remove 检查:check 处理:handle 管理:management 支持:support
    运行:run 启动:start 程序:application 构建:build 最近:recent 今天:today 工作:work 请求:request
  `).map((pair) => pair.split(':') as [string, string]),
)

/** Forms of one word that the stemmer keeps apart. */
export const USUAL_FORMS = new Map(
  words(`
    debugger:debug doc:documentation docs:documentation analysis:analyze analyse:analyze analyst:analyze db:database
    failure:fail auth:authentication architect:architecture deployment:deploy planner:plan tester:test apis:api
    optimise:optimize optimisation:optimize postgres:postgresql k8s:kubernetes writer:write
  `).map((pair) => pair.split(':') as [string, string]),
)
