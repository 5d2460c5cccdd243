import {findNodeAtLocation, getNodeValue, type JSONPath, type ParseError, parseTree} from 'jsonc-parser'
import {fieldsOf} from '../base/fields.js'
import {textOrNothing} from '../base/read-text.js'
import {topologicalOrder} from '../tasks/graph.js'
import {Lines} from './lines.js'

export interface PlanFault {
  line: number
  message: string
}

export interface Plan {
  tasks: {agent: string; scope: string[]}[]
  faults: PlanFault[]
  /** The fault that keeps the scopes from being known. */
  unreadable?: PlanFault
}

export function readPlan(path: string): Plan {
  return parsePlan(textOrNothing(path))
}

export function parsePlan(text: string): Plan {
  const errors: ParseError[] = []
  const tree = parseTree(text, errors, {disallowComments: true})
  const lines = new Lines(text)
  if (!tree || errors.length > 0) {
    const unreadable = {line: lines.numberAt(errors[0]?.offset ?? 0), message: 'This is not valid JSON'}
    return {tasks: [], faults: [unreadable], unreadable}
  }
  const plan: Plan = {tasks: [], faults: []}
  const fault = (path: JSONPath, message: string): PlanFault => {
    const found = {line: lines.numberAt(findNodeAtLocation(tree, path)?.offset ?? 0), message}
    plan.faults.push(found)
    return found
  }

  const written = fieldsOf(getNodeValue(tree)).tasks
  const tasks = Array.isArray(written) ? written.map(fieldsOf) : []
  if (tasks.length === 0) fault(['tasks'], 'It needs "tasks", a list of at least one task')
  const ids = tasks.map(({id}) => (id === undefined ? undefined : String(id)))
  const label = (index: number): string => `Task ${ids[index] ?? index + 1}`

  const needs = tasks.map((task, index) => {
    const faultIn = (key: string, message: string): PlanFault =>
      fault(key in task ? ['tasks', index, key] : ['tasks', index], `${label(index)} ${message}`)
    if (!isText(task.agent)) faultIn('agent', 'names no "agent"')
    if (![task.title, task.description, task.task].some(isText)) faultIn('title', 'has no "title" or "description"')
    if (task.id !== undefined && ids.indexOf(ids[index]) < index) faultIn('id', 'has the id of an earlier task')
    const scope = [task.scope ?? []].flat()
    if (!scope.every(isText)) plan.unreadable = faultIn('scope', 'has a "scope" that is no list of paths')
    plan.tasks.push({agent: String(task.agent).toLowerCase(), scope: scope.filter(isText)})

    const key = 'needs' in task ? 'needs' : 'dependencies'
    return [task[key] ?? []].flat().flatMap((id) => {
      const position = ids.indexOf(String(id))
      if (position < 0) faultIn(key, `needs "${id}", but no task has that id`)
      return position < 0 ? [] : [position]
    })
  })
  const startable = new Set(topologicalOrder(needs))
  for (const index of tasks.keys()) {
    if (!startable.has(index)) fault(['tasks', index], `${label(index)} can never start: tasks wait for each other`)
  }
  return plan
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && value.trim() !== ''
}
