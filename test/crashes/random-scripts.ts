import fc from 'fast-check'
import {DIARY, SHARED} from './scenario.js'

export const DEFAULT_SEED = 20270102
/** About what one task takes, so that few kills come after the end. */
const STEPS_PER_TASK = 130
const MS_PER_TASK = 350
const START_UP_MS = 100

/** Each pair is a weight and a value. */
const weighted = (...pairs) => fc.constantFrom(...pairs.flatMap(([weight, value]) => Array(weight).fill(value)))
const oneIn = (count) => weighted([1, true], [count - 1, false])
const sometimes = (count, arbitrary) => fc.tuple(oneIn(count), arbitrary).map(([isOn, value]) => isOn && value)

function taskAt(index) {
  const earlier = Array.from({length: index}, (_, other) => `t${other}`)
  return fc.record({
    id: fc.constant(`t${index}`),
    needs: fc.subarray(earlier),
    fate: weighted([10, 'fine'], [2, 'daemon'], [1, 'error'], [1, 'check'], [3, 'contest']),
    hasCheck: fc.boolean(),
    editsShared: weighted([2, true], [1, false]),
    changed: weighted([2, 0], [4, 2], [2, 6], [1, 24]),
    added: weighted([5, 1], [3, 3], [1, 12]),
    deleted: fc.nat(2),
  })
}

const momentIn = (taskCount) => fc.integer({min: START_UP_MS, max: START_UP_MS + MS_PER_TASK * taskCount})

function killIn(taskCount) {
  const task = fc.nat(taskCount - 1)
  const aimed = (weight, aim, fields) => ({
    weight,
    arbitrary: fc.record({aim: fc.constant(aim), victims: fc.constantFrom('oma', 'everything'), ...fields}),
  })
  return fc.oneof(
    aimed(4, 'time', {ms: momentIn(taskCount)}),
    aimed(5, 'step', {step: fc.integer({min: 1, max: STEPS_PER_TASK * taskCount})}),
    aimed(5, 'landing-step', {task, step: fc.oneof(fc.integer({min: 1, max: 4}), fc.integer({min: 1, max: 30}))}),
    aimed(2, 'landing', {task}),
    aimed(2, 'agent', {task}),
    aimed(1, 'check', {task}),
  )
}

function scriptFor(taskCount) {
  return fc.record({
    scenario: fc.record({
      tasks: fc.tuple(...Array.from({length: taskCount}, (_, index) => taskAt(index))),
      lineEndings: weighted([4, 'plain'], [1, 'autocrlf'], [1, 'attributes']),
      hasWorkInProgress: weighted([3, true], [1, false]),
      isDetached: oneIn(4),
    }),
    saves: fc.array(fc.record({path: fc.constantFrom(DIARY, SHARED), ms: momentIn(taskCount)}), {maxLength: 2}),
    kill: killIn(taskCount),
    resumeKill: sometimes(5, killIn(taskCount)),
    resumesTwice: oneIn(6),
    checksObjects: oneIn(10),
  })
}

/** A round's script depends on the seed and its number alone, however many rounds there are. */
export function randomScripts(seed, rounds) {
  const script = weighted([4, 1], [4, 2], [2, 3], [1, 4]).chain(scriptFor)
  return fc
    .sample(script, {seed, numRuns: rounds, unbiased: true})
    .map((drawn, index) => ({number: index + 1, ...drawn}))
}
