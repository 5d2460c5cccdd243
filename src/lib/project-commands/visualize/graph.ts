/** In the order in which they are drawn. */
export const GROUPS = {
  root: undefined,
  task: 'Tasks',
  agent: 'Agents',
  workflow: 'Workflows',
  skill: 'Skills',
  shared: 'Shared',
  vendor: 'Vendors',
  workspace: 'Workspaces',
  memory: 'Serena Memories',
} as const

export type Category = keyof typeof GROUPS
export type EdgeType = 'implements' | 'references' | 'runs-on' | 'works-in' | 'assigned-to' | 'needs'

export interface GraphNode {
  /** `<category>:<label>`, or `root`. */
  id: string
  label: string
  category: Category
  group?: string
  /** An agent's scope, or a task's stage. */
  subgroup?: string
  note?: string
  /** It is missing, or cannot be used. */
  broken?: true
}

export interface GraphEdge {
  from: string
  to: string
  type: EdgeType
  broken?: true
}

export interface GraphProblem {
  /** The id of the node where it shows. */
  node: string
  message: string
  hint: string
}

export interface Graph {
  nodes: GraphNode[]
  edges: GraphEdge[]
  problems: GraphProblem[]
}

export type Fault = Omit<GraphProblem, 'node'>

/** Holds each node, edge and problem once. */
export class GraphBuilder {
  private readonly nodes = new Map<string, GraphNode>()
  private readonly edges = new Map<string, GraphEdge>()
  private readonly problems = new Map<string, GraphProblem>()

  constructor(title: string) {
    this.nodes.set('root', {id: 'root', label: title, category: 'root'})
  }

  node(category: Category, label: string, details?: Pick<GraphNode, 'subgroup' | 'note'>): GraphNode {
    const id = `${category}:${label}`
    const node = this.nodes.get(id) ?? {id, label, category, group: GROUPS[category], ...details}
    this.nodes.set(id, node)
    return node
  }

  /** With a fault, the edge is broken though both ends may be sound. */
  link(from: GraphNode, to: GraphNode, type: EdgeType, fault?: Fault): void {
    const edge: GraphEdge = {from: from.id, to: to.id, type, ...((fault || to.broken) && {broken: true})}
    this.edges.set(`${from.id}\0${to.id}`, edge)
    if (fault) this.report(from, fault)
  }

  markBroken(node: GraphNode, fault: Fault): GraphNode {
    this.report(node, fault)
    return Object.assign(node, {broken: true})
  }

  finish(): Graph {
    const order = Object.keys(GROUPS)
    return {
      nodes: [...this.nodes.values()].sort((a, b) => order.indexOf(a.category) - order.indexOf(b.category)),
      edges: [...this.edges.values()],
      problems: [...this.problems.values()],
    }
  }

  private report(node: GraphNode, {message, hint}: Fault): void {
    if (!this.problems.has(message)) this.problems.set(message, {node: node.id, message, hint})
  }
}

export interface Link {
  edge: GraphEdge
  target: GraphNode
}

/** The edges that leave each node, with their far ends. */
export function linksByNode({nodes, edges}: Graph): Map<string, Link[]> {
  const byId = new Map(nodes.map((node) => [node.id, node]))
  const links = new Map(nodes.map(({id}): [string, Link[]] => [id, []]))
  for (const edge of edges) links.get(edge.from)?.push({edge, target: byId.get(edge.to) as GraphNode})
  return links
}

/** In the graph of a tasks file, agents, vendors and workspaces are drawn as details of their tasks. */
export function drawnNodes({nodes}: Graph): GraphNode[] {
  const tasks = nodes.filter(({category}) => category === 'task')
  return tasks.length > 0 ? tasks : nodes.filter(({category}) => category !== 'root')
}
