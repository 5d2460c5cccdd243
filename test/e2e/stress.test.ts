import fs from 'node:fs'
import {setTimeout as sleep} from 'node:timers/promises'
import {expect} from 'chai'
import fc from 'fast-check'
import {processTable} from '../../src/lib/process/table.js'
import {box, eventually, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'

const task = fc.record({
  picks: fc.array(fc.nat(), {maxLength: 2}),
  fate: fc.constantFrom('fine', 'fine', 'fine', 'error', 'check', 'shared', 'shared', 'daemon'),
  pauseMs: fc.nat(200),
})
const scenario = fc.record({
  tasks: fc.array(task, {minLength: 4, maxLength: 7}),
  killAfterLaunches: fc.integer({min: 0, max: 4}),
  thenMs: fc.nat(500),
})
const scenarios = fc.sample(scenario, {
  seed: Number(process.env.OMA_STRESS_SEED ?? 7),
  numRuns: Number(process.env.OMA_STRESS_RUNS ?? 8),
  unbiased: true,
})

function taskOf({picks, fate, pauseMs}, index) {
  const extra = {
    error: `await replay('claude-500'); process.exit(1)`,
    shared: `put('shared.txt', 'by ${index}')`,
    daemon: 'await child({orphan: true})',
  }
  const write = `put('a${index}.txt', 'x'); put('b${index}.txt', 'x'); fs.appendFileSync('${box.notes}/written', '${index}\\n')`
  return {
    agent: 'qa',
    id: `t${index}`,
    task: `js ${write}; await sleep(${pauseMs}); ${extra[fate] ?? ''}`,
    needs: index > 0 ? picks.map((pick) => `t${pick % index}`) : [],
    check: fate === 'check' ? 'test -e mended' : 'true',
    repairs: 0,
  }
}

describe('random plans, killed at random', () => {
  useSandbox()
  useScriptedVendor()

  for (const [number, {tasks, killAfterLaunches, thenMs}] of scenarios.entries()) {
    it(`leave no process, no unreadable record and no lost change (${number + 1})`, async function () {
      this.timeout(90_000)
      box.write({'shared.txt': 'base', '../notes/plan.yaml': JSON.stringify({tasks: tasks.map(taskOf)})})
      box.commitAll()
      let hasEnded = false
      const plan = box.oma(['agent:parallel', `${box.notes}/plan.yaml`, '--session', 's', '--isolation', 'worktree'])
      plan.then(() => (hasEnded = true))
      await eventually(
        () =>
          hasEnded ||
          (box.exists(`.agents/results/s/t${tasks.length - 1}.run.json`) && box.calls().length >= killAfterLaunches),
      )
      await sleep(thenMs)
      plan.child.kill('SIGKILL')
      await plan
      await eventually(
        () => !processTable.list().some(({pid, zombie}) => !zombie && processTable.environment(pid).includes(box.home)),
      )

      const {runs} = await box.json(['run:list', 's'])
      expect(runs.map(({task}) => task)).to.eql(tasks.map((_, index) => `t${index}`))
      for (const [index, run] of runs.entries()) {
        expect(run.status).not.to.be.oneOf(['running', 'queued'])
        expect(run.message ?? '').not.to.include('Cannot read')
        expect(box.exists(`a${index}.txt`), 'all or nothing').to.equal(box.exists(`b${index}.txt`))
        if (run.status === 'completed') expect(box.exists(`a${index}.txt`)).to.equal(true)
        if (run.status === 'failed') expect(box.exists(`a${index}.txt`)).to.equal(false)
        if (!box.noted('written').includes(index) || box.exists(`a${index}.txt`)) continue
        if (run.branch) expect(box.git('show', `${run.branch}:a${index}.txt`)).to.equal('x')
        else expect(fs.existsSync(`${run.worktree}/a${index}.txt`), `the work of ${run.id}`).to.equal(true)
      }

      // No lock or half-made worktree stands in the way of going on.
      const resumed = await box.json(['run:resume', 's'])
      for (const {reason, status, message} of resumed.runs)
        expect(status === 'completed' || reason !== null, message).to.equal(true)
      for (const index of box.noted('written')) {
        const last = resumed.runs.findLast(({task}) => task.startsWith(`t${index}`))
        if (last?.status === 'completed') expect(box.exists(`a${index}.txt`)).to.equal(true)
      }
    })
  }
})
