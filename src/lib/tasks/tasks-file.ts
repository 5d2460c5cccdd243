import {dirname, resolve} from 'node:path'
import * as z from 'zod/mini'
import {currentFolder} from '../base/environment.js'
import {locateErrors, OmaError} from '../base/errors.js'
import {statIfPresent} from '../base/files.js'
import {readText} from '../base/read-text.js'
import {listOf, mapping, text, yesOrNo} from '../base/schema.js'
import {shellWord} from '../base/text.js'
import {YamlFile} from '../base/yaml-file.js'
import {concurrencySchema, fileAccessSchema, vendorChoiceSchema} from '../project/config.js'
import {settingsFrom, settingsShape} from '../project/task-settings.js'
import {refuseHugeList} from './huge-list.js'
import {readTask} from './prompt.js'
import type {TaskRequest} from './request.js'

const taskSchema = mapping(
  {
    agent: text('the name of an agent, such as backend'),
    task: text('the text of the task, in quotes if it holds ": "'),
    workspace: z.optional(text('a folder, such as ./api')),
    id: z.optional(text('a name, such as api')),
    needs: z.optional(listOf(text('a list of task ids, such as [plan, api]'))),
    vendor: z.optional(vendorChoiceSchema),
    access: z.optional(fileAccessSchema),
    ...settingsShape,
    verify: z.optional(yesOrNo),
    scope: z.optional(listOf(text('a list of globs, such as [src/**]'))),
  },
  {form: 'a list of entries that each have "agent" and "task"'},
)

const TASKS_FORM = 'a list with at least one entry that has "agent" and "task"'
const fileSchema = mapping(
  {
    concurrency: z.optional(concurrencySchema),
    tasks: z.array(z.nullable(taskSchema), TASKS_FORM).check(z.refine((tasks) => tasks.some(Boolean), TASKS_FORM)),
  },
  {form: 'start with "tasks:", followed by the list of tasks'},
)

export interface TaskList {
  requests: TaskRequest[]
  concurrency?: number
}

/** Several files make one plan, with the lowest concurrency that any of them sets. */
export function readTasksFiles(paths: string[]): TaskList {
  const files = paths.map(readTasksFile)
  const limits = files.flatMap(({concurrency}) => concurrency ?? [])
  return {
    requests: files.flatMap(({requests}) => requests),
    concurrency: limits.length > 0 ? Math.min(...limits) : undefined,
  }
}

function readTasksFile(path: string): TaskList {
  if (path.includes(':') && !statIfPresent(path)) {
    const hint = `For a task on the command line, add -i: oma agent:parallel -i ${shellWord(path)}`
    throw new OmaError('invalid_input', `There is no tasks file "${path}".`, hint)
  }
  const source = readText(resolve(path))
  refuseHugeList(path, source)
  const file = new YamlFile(resolve(path), 'invalid_input', source)
  const {tasks, concurrency} = file.parse(fileSchema)
  const requests = tasks.flatMap((entry, index): TaskRequest[] => {
    if (!entry) return []
    refuseCutText(file, ['tasks', index, 'task'])
    const {agent, task, workspace, id, needs, vendor, access} = entry
    const placeOf = (key?: string): string => `${file.placeOf(['tasks', index, key ?? ''])}: task ${index + 1}`
    const prompt = locateErrors(placeOf('task'), () => readTask(task, [currentFolder(), dirname(resolve(path))]))
    return [{agent, prompt, workspace, id, needs, vendor, access, settings: settingsFrom(entry), placeOf}]
  })
  return {requests, concurrency}
}

/** YAML ends `task: Fix bug #42` at the "#". A real comment has a space after it. */
function refuseCutText(file: YamlFile, path: PropertyKey[]): void {
  const comment = file.commentAfter(path)
  if (!comment || !/^\S/.test(comment)) return
  throw file.errorAt(
    path,
    `YAML reads "#${comment}" as a comment, which would cut the task short.`,
    'Put the task in quotes, or put a space after "#" if it is a comment.',
  )
}
