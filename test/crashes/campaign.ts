// npm run crash-campaign -- [--rounds 1000] [--seed N] [--jobs 2] [--only ROUND]
import {parseArgs} from 'node:util'
import {inParallel} from './in-parallel.js'
import {DEFAULT_SEED, randomScripts} from './random-scripts.js'
import {playRound, ruleOf} from './round.js'

const PROGRESS_EVERY = 25

function readFlags() {
  const options = Object.fromEntries(['rounds', 'seed', 'jobs', 'only'].map((name) => [name, {type: 'string'}]))
  const given = Object.entries(parseArgs({options}).values).map(([name, text]) => {
    if (/^[1-9]\d*$/.test(text)) return [name, Number(text)]
    console.error(`--${name} takes a whole number above 0.`)
    return process.exit(2)
  })
  return {rounds: 1000, seed: DEFAULT_SEED, jobs: 2, ...Object.fromEntries(given)}
}

function printTally(title, labels) {
  const counts = new Map()
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1)
  if (counts.size > 0) console.log(`\n${title}`)
  for (const [label, count] of [...counts].sort(([, a], [, b]) => b - a))
    console.log(`${String(count).padStart(6)}  ${label}`)
}

const {rounds, seed, jobs, only} = readFlags()
const scripts = only ? randomScripts(seed, only).slice(-1) : randomScripts(seed, rounds)
if (only) console.log(JSON.stringify(scripts[0]))
const started = performance.now()
const faults = []
let played = 0

const results = await inParallel(scripts, jobs, async (script) => {
  const result = await playRound(script)
  if (result.fault) {
    faults.push(result.fault)
    console.log(`Dirty: --seed ${seed} --only ${script.number}, kept in ${result.folder}\n  ${result.fault}`)
  }
  if (++played % PROGRESS_EVERY === 0 || played === scripts.length) {
    const seconds = Math.round((performance.now() - started) / 1000)
    console.log(`${played} of ${scripts.length} rounds, ${faults.length} dirty, ${seconds} s`)
  }
  return result
})

const kills = results.flatMap((result) => result.kills)
const recoveries = results.flatMap((result) => result.recoveries)
const aims = kills.map(({aim, victims}) => `${aim}, killing ${victims}`)
const places = kills.map(({place}) => place)
printTally('How kills were aimed', aims)
printTally('Where they fell', places)
printTally('What the recovery did', recoveries)
printTally('What did not hold', faults.map(ruleOf))
process.exitCode = faults.length > 0 ? 1 : 0
