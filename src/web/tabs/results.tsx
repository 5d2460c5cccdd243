import {Fragment, type VNode} from 'preact'
import type {ListedRun} from '../../lib/dashboard/state.js'
import {type CheckRecord, isFinished, type Run, type Status} from '../../lib/store/run.js'
import {grouped, linesOf} from '../../lib/views/figures.js'
import {costOf, timeOf, vendorOf} from '../../lib/views/run-facts.js'
import {type Loaded, useRequest} from '../hooks.js'
import {Alert, Empty, StatusIcon, whenOf} from '../parts.js'

const CHECK_LOOK: Record<CheckRecord['status'], Status> = {
  pass: 'completed',
  fail: 'failed',
  warn: 'stopped',
  skip: 'skipped',
}

/** Lists carry only the start of each text. */
function useWholeRun({id, status, attempts, answer, checks, notes}: ListedRun): Loaded<Run> {
  return useRequest('run', {id}, JSON.stringify([status, attempts, answer, checks.length, notes]))
}

export function Answer({run: listed}: {run: ListedRun}): VNode {
  const {value: run, error} = useWholeRun(listed)
  if (!run) return error ? <Alert>{error}</Alert> : <Empty>Loading…</Empty>
  const remarks = [
    ...(run.message && run.message !== listed.message ? [run.message] : []),
    ...run.refusals.map(({tool, detail}) => `${tool} was refused: ${detail}`),
    ...run.notes,
  ]
  return (
    <>
      {run.answer ? (
        <div class="answer">{run.answer}</div>
      ) : (
        <Empty>{isFinished(run) ? 'This run gave no answer.' : 'The answer comes when the run ends.'}</Empty>
      )}
      {remarks.map((remark) => (
        <p key={remark} class="remark">
          {remark}
        </p>
      ))}
    </>
  )
}

export function Checks({run: listed}: {run: ListedRun}): VNode {
  const {value: run, error} = useWholeRun(listed)
  if (!run) return error ? <Alert>{error}</Alert> : <Empty>Loading…</Empty>
  if (run.checks.length === 0) return <Empty>No check has run. A task gets checks with --check or --verify.</Empty>
  const attempts = [...new Set(run.checks.map(({attempt}) => attempt))].reverse()
  return (
    <>
      {attempts.map((attempt) => (
        <section key={attempt} class="checks">
          <h3>Attempt {attempt}</h3>
          {run.checks.filter((check) => check.attempt === attempt).map(renderCheck)}
        </section>
      ))}
    </>
  )
}

function renderCheck({name, status, message, findings, output}: CheckRecord, index: number): VNode {
  const lines = findings.map(({file, line, message}) => [file, line, ` ${message}`].filter(Boolean).join(':').trim())
  const details = [...lines, output].filter(Boolean).join('\n')
  return (
    <div key={index} class="check">
      <StatusIcon status={CHECK_LOOK[status]} label={status} />
      <div>
        <code>{name}</code> <small>{message}</small>
        {details && <pre>{details}</pre>}
      </div>
    </div>
  )
}

export function Usage({run}: {run: ListedRun}): VNode {
  const {inputTokens, cachedTokens, outputTokens} = run.usage
  const count = (tokens: number | null): string => (typeof tokens === 'number' ? grouped(tokens) : '')
  const figures = {
    'Input tokens': count(inputTokens),
    'Of those, cached': count(cachedTokens),
    'Output tokens': count(outputTokens),
    Cost: costOf(run),
  }
  const facts = {
    Vendor: vendorOf(run),
    Worker: run.worker,
    Access: run.access,
    Started: run.startedAt && whenOf(run.startedAt),
    Time: timeOf(run),
    Attempts: run.attempts,
    Lines: run.changes && linesOf(run.changes.added, run.changes.removed),
    Workspace: run.workspace,
    Branch: run.branch,
    'Resumed from': run.resumedFrom,
  }
  return (
    <>
      <dl class="figures">
        {Object.entries(figures).map(([label, value]) => (
          <div key={label} class="tile">
            <dt>{label}</dt>
            <dd>{value || <small>Not reported</small>}</dd>
          </div>
        ))}
      </dl>
      <dl class="pairs">
        {Object.entries(facts)
          .filter(([, value]) => value)
          .map(([label, value]) => (
            <Fragment key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </Fragment>
          ))}
      </dl>
    </>
  )
}
