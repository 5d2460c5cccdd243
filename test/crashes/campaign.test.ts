import {expect} from 'chai'
import {inParallel} from './in-parallel.js'
import {DEFAULT_SEED, randomScripts} from './random-scripts.js'
import {playRound} from './round.js'

describe('random plans, killed at random', () => {
  it('lose nothing, leave no false record or process, and are finished once', async function () {
    this.timeout(10 * 60_000)
    const reports = await inParallel(randomScripts(DEFAULT_SEED, 12), 2, async (script) => {
      const {fault, folder} = await playRound(script)
      return fault && `${fault}\n  ${folder}\n  npm run crash-campaign -- --only ${script.number}`
    })
    const dirty = reports.filter(Boolean)
    if (dirty.length > 0) expect.fail(`${dirty.length} rounds are dirty.\n${dirty.join('\n')}`)
  })
})
