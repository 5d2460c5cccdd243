import {plural, printable} from '../base/text.js'
import type {CliStatus} from '../project-commands/doctor/clis.js'
import type {HealthReport} from '../project-commands/doctor/doctor.js'
import type {Problem} from '../project-commands/doctor/problem.js'
import {nextLine, paragraphs, shortened} from './layout.js'
import {LOGIN_STYLE} from './logins.js'
import type {Paint, Style} from './style.js'
import {type Cell, renderTable} from './table.js'

const LOOK: Record<Problem['severity'] | 'fine' | 'idle', {text: string; style: Style}> = {
  error: {text: '✗', style: 'red'},
  warning: {text: '!', style: 'yellow'},
  fine: {text: '✓', style: 'green'},
  idle: {text: '·', style: 'dim'},
}

export function renderHealth(report: HealthReport, paint: Paint, width: number): string {
  return paragraphs(
    vendorTable(report, paint, width),
    areaLines(report, paint),
    ...shortened(report.problems.map((problem) => problemLines(problem, paint))),
    verdict(report, paint),
  )
}

function vendorTable({clis, mcp}: HealthReport, paint: Paint, width: number): string {
  const rows = clis.map((cli): Cell[] => [
    {text: cli.used ? `${cli.name} (in use)` : cli.name, style: cli.used ? 'bold' : undefined},
    versionCell(cli),
    cli.installed ? {text: cli.method ? `${cli.auth} (${cli.method})` : cli.auth, style: LOGIN_STYLE[cli.auth]} : '',
    mcp.find(({name}) => name === cli.name)?.servers.join(', ') || (cli.installed ? {text: 'none', style: 'dim'} : ''),
  ])
  const columns = ['VENDOR', 'VERSION', 'LOGIN', 'MCP SERVERS']
  const notes = clis.flatMap(({name, notProbed}) =>
    notProbed ? paint('dim', printable(`${name} was not run, since ${notProbed}.`)) : [],
  )
  return [renderTable(columns, rows, paint, width), ...notes].join('\n')
}

function versionCell({installed, used, version, notProbed}: CliStatus): Cell {
  if (!installed) return {text: 'not installed', style: used ? 'red' : 'dim'}
  return version ?? {text: notProbed ? 'not probed' : 'unknown', style: 'dim'}
}

function areaLines(
  {config, agents, pack, skills, plugins, git, sandbox, problems}: HealthReport,
  paint: Paint,
): string {
  const synced = agents.synced.length > 0 ? `synced to ${agents.synced.join(', ')}` : 'not synced'
  const present = skills.filter(({installed}) => installed).length
  const areas: [Problem['area'], string, isIdle?: boolean][] = [
    ['config', config.valid ? 'valid' : 'not valid'],
    ['agents', `${agents.count} defined${agents.broken > 0 ? `, ${agents.broken} broken` : ''}, ${synced}`],
    pack.installed
      ? ['skills', `${present} installed${pack.version ? `, pack ${pack.version}` : ''}`]
      : ['skills', 'not installed; agents run without them, and "oma install" adds them', true],
    ['plugins', plugins.map(({name, version}) => `${name} ${version}`).join(', ') || 'none', plugins.length === 0],
    [
      'git',
      git.installed ? `${git.version ?? 'installed'}${git.repository ? '' : ', no repository'}` : 'not installed',
    ],
    sandbox.mode === 'off' ? ['sandbox', 'off', true] : ['sandbox', `${sandbox.kind ?? 'none'}, ${sandbox.mode}`],
  ]
  return areas
    .map(([area, text, isIdle]) => {
      const look = LOOK[problems.find((problem) => problem.area === area)?.severity ?? (isIdle ? 'idle' : 'fine')]
      return `${paint(look.style, look.text)} ${area.padEnd(7)}  ${printable(text)}`
    })
    .join('\n')
}

function problemLines({severity, message, fix}: Problem, paint: Paint): string {
  const {text, style} = LOOK[severity]
  const shown = (words: string, indent: number): string => printable(words).replaceAll('\n', `\n${' '.repeat(indent)}`)
  return `${paint(style, text)} ${shown(message, 2)}\n  ${paint('dim', 'Fix:')} ${shown(fix, 7)}`
}

function verdict({healthy, issues, problems}: HealthReport, paint: Paint): string {
  const warnings = problems.length > issues ? `, ${plural(problems.length - issues, 'warning')}` : ''
  return healthy
    ? `${paint('green', 'Healthy')}${warnings}.\n${nextLine('oma agent:spawn qa "Review this project"', paint)}`
    : `${paint('red', 'Not healthy')}: ${plural(issues, 'error')}${warnings}.\n${nextLine('apply the fixes above, then run "oma doctor" again', paint)}`
}
