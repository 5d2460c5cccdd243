import {withoutScope} from '../agents/tool-spellings.js'
import {memoize} from '../base/memoize.js'
import {overlaps} from '../base/paths.js'
import type {TaskSpec} from '../store/task-spec.js'
import {dependentsOf, topologicalOrder} from '../tasks/graph.js'
import {toolKind} from '../vendors/tools.js'

/** Writers that could run at the same time as another in the same or a nested workspace. Sets of tasks are bit masks. */
export function collidingWriters(tasks: TaskSpec[], needs: number[][]): Set<number> {
  const bit = (position: number): bigint => 1n << BigInt(position)
  const reach = (edges: number[][], order: number[]): bigint[] => {
    const masks = edges.map((_, position) => bit(position))
    for (const position of order)
      for (const next of edges[position] ?? []) masks[position] = (masks[position] as bigint) | (masks[next] as bigint)
    return masks
  }
  const order = topologicalOrder(needs)
  const before = reach(needs, order)
  const after = reach(dependentsOf(needs), order.toReversed())

  const writers = [...tasks.entries()].filter(([, task]) => isWriter(task))
  const byWorkspace = new Map<string, bigint>()
  for (const [position, {workspace}] of writers)
    byWorkspace.set(workspace, (byWorkspace.get(workspace) ?? 0n) | bit(position))
  const neighbours = memoize((workspace: string) =>
    [...byWorkspace].reduce((mask, [other, itsWriters]) => (overlaps(workspace, other) ? mask | itsWriters : mask), 0n),
  )
  const collides = ([position, {workspace}]: [number, TaskSpec]): boolean =>
    (neighbours(workspace) & ~((before[position] as bigint) | (after[position] as bigint))) !== 0n
  return new Set(writers.filter(collides).map(([position]) => position))
}

function isWriter({policy, agent}: TaskSpec): boolean {
  return policy.access !== 'read-only' && (agent.tools?.some((tool) => toolKind(withoutScope(tool)) === 'edit') ?? true)
}
