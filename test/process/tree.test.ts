import {join} from 'node:path'
import {expect} from 'chai'
import {findProgram} from '../../src/lib/process/find-program.js'
import {procTable} from '../../src/lib/process/proc-table.js'
import {psTable} from '../../src/lib/process/ps-table.js'
import {identify, isAlive} from '../../src/lib/process/table.js'
import {ProcessTree} from '../../src/lib/process/tree.js'
import {box, eventually, useSandbox} from '../support/sandbox.js'

const tables = {...(process.platform === 'linux' && {'/proc': procTable}), ...(findProgram('ps', '/') && {ps: psTable})}

for (const [name, table] of Object.entries(tables)) {
  describe(`a process tree read through ${name}`, () => {
    useSandbox()

    it('ends descendants and marked orphans, and no other process', async () => {
      box.vendor('vendor', 'await child({env: {}}); await child({orphan: true}); await hang()')
      const stranger = box.shell('exec sleep 60').child
      const marker = `marker-${process.pid}`
      const root = identify(
        box.start(join(box.bin, 'vendor'), [], {detached: true, env: {OMA_RUNS: marker}}).child.pid,
        table,
      )
      await eventually(() => box.noted('children').length === 2)

      expect(await new ProcessTree({marker, root, since: root.startTime}, table).end()).to.eql([])
      expect(box.survivors()).to.eql([])
      expect(isAlive(identify(stranger.pid, table), table)).to.equal(true)
    })

    it('does not know a process by its pid alone', () => {
      const self = identify(process.pid, table)
      expect([isAlive(self, table), isAlive({...self, startTime: self.startTime - 1}, table)]).to.eql([true, false])
    })
  })
}
