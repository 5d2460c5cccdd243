import * as z from 'zod/mini'
import {displayPath} from '../base/files.js'
import {newRecord, type RunRecord} from '../runs/record.js'
import type {RunStore} from '../runs/store.js'

const text = z.nullable(z.string())
const figure = z.nullable(z.number())
const time = z.string().check(z.refine((value) => !Number.isNaN(Date.parse(value))))

/** The fields that the dashboards compute with. */
const SHOWN = z.object({
  agent: z.string(),
  vendor: z.string(),
  model: text,
  worker: text,
  message: text,
  answer: text,
  activity: text,
  createdAt: time,
  startedAt: z.nullable(time),
  endedAt: z.nullable(time),
  lastOutputAt: z.nullable(time),
  needs: z.array(z.string()),
  notes: z.array(z.string()),
  refusals: z.array(z.object({tool: z.string(), detail: z.string()})),
  checks: z.array(z.object({name: z.string(), message: z.string(), findings: z.array(z.object({}))})),
  usage: z.object({inputTokens: figure, outputTokens: figure, costUsd: figure}),
})

/** The store vouches only for a record's status. One with a field of the wrong kind must not take a whole view down. */
export function soundRecord(store: RunStore, record: RunRecord): RunRecord {
  const fault = SHOWN.safeParse(record).error?.issues[0]
  if (!fault) return record
  const {session, task, log} = record
  return newRecord({
    session,
    task,
    log,
    agent: task,
    vendor: 'unknown',
    workspace: store.root,
    createdAt: time.safeParse(record.createdAt).data ?? new Date().toISOString(),
    status: 'crashed',
    message: `Cannot read ${displayPath(store.pathOf(record, 'record'))}: its "${fault.path.join('.')}" is damaged.`,
    owner: null,
  })
}
