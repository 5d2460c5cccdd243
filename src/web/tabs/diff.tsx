import type {VNode} from 'preact'
import {useMemo, useState} from 'preact/hooks'
import {plural, shellWord} from '../../lib/base/text.js'
import type {ListedRun} from '../../lib/dashboard/state.js'
import type {DiffReply} from '../../lib/dashboard/web/routes.js'
import {isFinished} from '../../lib/store/run.js'
import {linesOf} from '../../lib/views/figures.js'
import {useRequest} from '../hooks.js'
import {Empty, Facts} from '../parts.js'
import {type PatchFile, type PatchLine, parsePatch} from './patch.js'

/** A longer file starts folded. */
const MAX_OPEN_LINES = 500

export function Diff({run}: {run: ListedRun}): VNode {
  // The diff of a run at work takes git some time, so it is not asked for at each edit.
  const [refreshes, setRefreshes] = useState(0)
  const revision = JSON.stringify([run.status, run.merged, run.changes, refreshes])
  const {value, error} = useRequest<DiffReply>('diff', {id: run.id}, revision)
  const files = useMemo(() => parsePatch(value?.diff ?? '').map(renderFile), [value])
  if (!value) return <Empty>{error ?? 'Loading…'}</Empty>
  const {changes, isCut} = value
  const size =
    changes.files > 0 ? [plural(changes.files, 'file'), linesOf(changes.added, changes.removed)] : ['No changes']
  return (
    <>
      <div class="diff-summary">
        <Facts facts={[...size, run.merged && 'merged', run.merged === false && 'not merged', run.branch]} />
        {!isFinished(run) && (
          <button type="button" onClick={() => setRefreshes(refreshes + 1)}>
            Refresh
          </button>
        )}
      </div>
      {files}
      {isCut && (
        <Empty>
          The rest is left out. See: <code>oma run:diff {shellWord(run.id)}</code>
        </Empty>
      )}
    </>
  )
}

function renderFile({name, lines}: PatchFile): VNode {
  const count = (kind: PatchLine['kind']): number => lines.filter((line) => line.kind === kind).length
  return (
    <details key={name} class="file" open={lines.length <= MAX_OPEN_LINES}>
      <summary>
        {name} <small>{linesOf(count('added'), count('removed'))}</small>
      </summary>
      {lines.map(renderLine)}
    </details>
  )
}

function renderLine({kind, text, number}: PatchLine, index: number): VNode {
  return (
    <div key={index} class={`line ${kind}`} data-number={number}>
      {text}
    </div>
  )
}
