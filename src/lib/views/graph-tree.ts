import {groupBy} from '../base/lists.js'
import {oneLine, plural, printable} from '../base/text.js'
import {
  drawnNodes,
  type EdgeType,
  type Graph,
  type GraphNode,
  type Link,
  linksByNode,
} from '../project-commands/visualize/graph.js'
import type {Paint} from './style.js'
import {type Cell, renderTable} from './table.js'

const BROKEN = '✗'
const INDENT = '│  ├─ '.length
const MAX_MEMORIES = 10

/** The word in front of each kind of link that stands on its node's own line. */
const WORDS: [EdgeType, string][] = [
  ['assigned-to', 'by'],
  ['runs-on', 'on'],
  ['works-in', 'in'],
  ['needs', 'after'],
  ['implements', 'with'],
]

export function renderGraphTree(graph: Graph, paint: Paint, width: number): string {
  const links = linksByNode(graph)
  const sections = sectionsOf(graph)
  const nodes = sections.flatMap(([, members]) => members)
  const linksOf = (node: GraphNode, type: EdgeType): Link[] =>
    links.get(node.id)?.filter(({edge}) => edge.type === type) ?? []
  const lineOf = new Map<GraphNode, string>()
  // Tasks line up across their stages; other sections hold different things, and line up by themselves.
  for (const aligned of nodes[0]?.category === 'task' ? [nodes] : sections.map(([, members]) => members)) {
    const rows = aligned.map((node): Cell[] => [
      node.broken ? {text: `${BROKEN} ${node.label}`, style: 'red'} : node.label,
      ...WORDS.map(([type, word]) => linkCell(word, linksOf(node, type))),
      {text: node.note ?? (node.category === 'agent' ? (node.subgroup ?? '') : ''), style: 'dim'},
    ])
    for (const [index, line] of alignRows(rows, paint, width - INDENT).entries()) {
      lineOf.set(aligned[index] as GraphNode, line)
    }
  }
  const reference = ({edge, target}: Link): string => {
    const text = printable(oneLine(target.id))
    return edge.broken ? paint('red', `${BROKEN} ${text}`) : paint('dim', `→ ${text}`)
  }
  const branches = sections.map(([title, members]) => {
    const shown = members[0]?.category === 'memory' ? members.slice(0, MAX_MEMORIES) : members
    const entries = shown.map((node) => [
      lineOf.get(node) as string,
      ...linksOf(node, 'references').map((link) => `  ${reference(link)}`),
    ])
    if (shown.length < members.length) entries.push([`and ${members.length - shown.length} more`])
    return [paint('bold', title), ...branch(entries, paint)]
  })
  return [paint('bold', printable(oneLine(graph.nodes[0]?.label ?? ''))), ...branch(branches, paint)].join('\n')
}

export function renderGraphProblems({problems}: Graph, paint: Paint): string {
  const lines = problems.map(({message, hint}) => printable(`  ${BROKEN} ${message}\n    ${hint}`))
  return [paint('red', `${plural(problems.length, 'problem')}:`), ...lines].join('\n')
}

function sectionsOf(graph: Graph): [title: string, members: GraphNode[]][] {
  const sections = groupBy(
    drawnNodes(graph),
    (node) => (node.category === 'task' ? node.subgroup : node.group) as string,
  )
  const stageOf = (title: string): number => Number(/\d+/.exec(title)?.[0] ?? Number.MAX_SAFE_INTEGER)
  return [...sections].sort(([a], [b]) => stageOf(a) - stageOf(b))
}

function linkCell(word: string, links: Link[]): {text: string; style?: 'red'} {
  const names = links.map(({edge, target}) => (edge.broken ? `${BROKEN} ${target.label}` : target.label))
  const style = links.some(({edge}) => edge.broken) ? 'red' : undefined
  return {text: names.length > 0 ? `${word} ${names.join(', ')}` : '', style}
}

/** A table without its header and its empty columns. */
function alignRows(rows: Cell[][], paint: Paint, width: number): string[] {
  const hasText = (cell: Cell | undefined): boolean => Boolean(typeof cell === 'string' ? cell : cell?.text)
  const used = [...(rows[0] ?? []).keys()].filter((index) => rows.some((row) => hasText(row[index])))
  const columns = used.map(() => '')
  const cells = rows.map((row) => used.map((index) => row[index] as Cell))
  return renderTable(columns, cells, paint, width).split('\n').slice(1)
}

function branch(entries: string[][], paint: Paint): string[] {
  return entries.flatMap((lines, index) => {
    const [first, rest] = index === entries.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  ']
    return lines.map((line, number) => paint('dim', number === 0 ? first : rest) + line)
  })
}
