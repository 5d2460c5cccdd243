import {expect} from 'chai'
import {useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'
import {attempt, BROKEN, CHECK, expectCaught, WORKING} from './support.js'

/** As npm does with a `script-shell` in that file. */
const READS_SETTINGS = `test -e .npmrc || ${CHECK}`
const HIDDEN_SETTINGS = {'.gitignore': '.npmrc\n', '.npmrc': 'script-shell=true\n'}

describe('an ignored settings file that the agent wrote', () => {
  useSandbox()
  useScriptedVendor()

  it('fails a check that passes only with it', async () => {
    expectCaught(await attempt(BROKEN, HIDDEN_SETTINGS, READS_SETTINGS), /\.npmrc/)
  })

  it('is no fault when the check passes without it', async () => {
    expect(await attempt(WORKING, HIDDEN_SETTINGS, READS_SETTINGS)).to.include({status: 'completed'})
  })
})
