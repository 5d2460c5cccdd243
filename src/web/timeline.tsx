import type {VNode} from 'preact'
import type {ListedRun} from '../lib/dashboard/state.js'
import {completedEmpty} from '../lib/store/run.js'
import {costOf, detailOf, stateOf, timeOf, tokensOf} from '../lib/views/run-facts.js'
import {StatusIcon} from './parts.js'
import {chooseByKey, linkTo} from './place.js'
import {type TimeScale, timeScaleOf} from './time-scale.js'

interface Props {
  runs: ListedRun[]
  selected: ListedRun
  tab: string | undefined
}

/** The drawing's units: a row is this high, and the whole width is 100. */
const ROW = 100
const BEND = 1.2

export function Timeline({runs, selected, tab}: Props): VNode {
  const scale = timeScaleOf(runs)
  return (
    <section class="timeline card" aria-label="Runs">
      <div class="row axis" aria-hidden="true">
        <span>Run</span>
        <span class="track">
          {scale.ticks.map(({at, label}) => (
            <span key={label} style={{left: `${at}%`}}>
              {label}
            </span>
          ))}
        </span>
        <span class="figure">Time</span>
        <span class="figure extra">Tokens</span>
        <span class="figure extra">Cost</span>
      </div>
      <div class="rows" data-choices>
        <Lines runs={runs} selected={selected} scale={scale} />
        {runs.map((run) => {
          const {start, end} = scale.spanOf(run)
          return (
            <a
              key={run.id}
              class="row"
              href={linkTo({session: run.session, task: run.task, tab})}
              aria-current={run === selected}
              tabIndex={run === selected ? 0 : -1}
              onKeyDown={chooseByKey}
            >
              <span class="label">
                <StatusIcon status={run.status} label={stateOf(run)} />
                <span class="name">
                  {run.task} <small>{[run.vendor, run.worker].filter(Boolean).join(' on ')}</small>
                </span>
                <small class="detail">
                  {[completedEmpty(run) && 'Changed nothing.', detailOf(run)].filter(Boolean).join(' ') || run.status}
                </small>
              </span>
              <span class="track">
                <span class={`bar ${run.status}`} style={{left: `${start}%`, width: `${end - start}%`}} />
              </span>
              <span class="figure">{timeOf(run)}</span>
              <span class="figure extra">{tokensOf([run])}</span>
              <span class="figure extra">{costOf(run)}</span>
            </a>
          )
        })}
      </div>
    </section>
  )
}

/** The grid, and a line from the end of each run to the start of those that need it. */
function Lines({runs, selected, scale}: Omit<Props, 'tab'> & {scale: TimeScale}): VNode {
  const middleOf = (run: ListedRun): number => (runs.indexOf(run) + 0.5) * ROW
  const edges = runs.flatMap((run) =>
    runs.filter(({task, id}) => run.needs.includes(task) || id === run.resumedFrom).map((needed) => ({needed, run})),
  )
  return (
    <div class="row lines" aria-hidden="true">
      <svg viewBox={`0 0 100 ${runs.length * ROW}`} preserveAspectRatio="none" aria-hidden="true">
        {scale.ticks.map(({at, label}) => (
          <path key={label} class="grid" d={`M${at} 0V${runs.length * ROW}`} />
        ))}
        {edges.map(({needed, run}) => {
          const from = scale.spanOf(needed)
          const x = Math.max((from.start + from.end) / 2, from.end - BEND)
          return (
            <path
              key={`${needed.id} ${run.id}`}
              class={run === selected || needed === selected ? 'need chosen' : 'need'}
              d={`M${x} ${middleOf(needed)}V${middleOf(run)}H${scale.spanOf(run).start}`}
            />
          )
        })}
      </svg>
    </div>
  )
}
