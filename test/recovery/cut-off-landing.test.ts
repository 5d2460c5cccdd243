import {expect} from 'chai'
import {APART, filesIn, interfere, killAtOnce, LINES, NOT_BY_OMA} from '../landing/support.js'
import {box, eventually, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'

const EDITED = `${LINES}AGENT\n`
const numbered = (from, to, text) =>
  Object.fromEntries(Array.from({length: to - from}, (_, index) => [`src/${from + index}.txt`, text]))
// Ten files are deleted, forty changed and ten added.
const BEFORE = numbered(10, 60, LINES)
const AFTER = numbered(20, 70, EDITED)
const WORK = `fs.rmSync('src', {recursive: true}); for (let n = 20; n < 70; n++) put('src/' + n + '.txt', ${JSON.stringify(EDITED)})`
const MIDWAY = 45

/** Runs a plan of two tasks, and kills all its processes before change number `at` to the checkout. */
async function cutOffLanding(at = MIDWAY) {
  const tasks = [
    {id: 'edit', agent: 'qa', task: `js ${WORK}`},
    {id: 'next', agent: 'qa', task: 'js return "next"', needs: 'edit'},
  ]
  box.write({'../notes/tasks.yaml': JSON.stringify({tasks})})
  const args = ['agent:parallel', `${box.notes}/tasks.yaml`, '--session', 's', ...APART]
  const running = interfere(args, {action: 'freeze', at, only: 'changes', below: 'src/'})
  await eventually(() => running.actedBefore() || running.child.exitCode !== null)
  expect(running.actedBefore(), NOT_BY_OMA).not.to.equal(undefined)
  await killAtOnce()
  expect(filesIn(), 'the checkout at the kill').not.to.eql(BEFORE).and.not.eql(AFTER)
}

function editUnwrittenFile() {
  const files = filesIn()
  const name = Object.keys(AFTER).findLast((file) => files[file] === LINES)
  box.write({[name]: `USER\n${LINES}`})
  return name
}

async function expectRecovery(command, files, record) {
  const {stderr} = await box.oma([command])
  expect(filesIn(), `the checkout after ${command}`).to.eql(files)
  expect(stderr, `what ${command} says`).to.include('cut off')
  expect((await box.json(['run:list', 's'])).runs[0], 'the record').to.include(record)
}

async function expectResumeWithoutAgent() {
  const {runs} = await box.json(['run:resume', 's'])
  expect(runs.at(-1), 'the task behind it').to.include({status: 'completed', answer: 'next'})
  expect(box.calls().length, 'launches for two tasks').to.equal(2)
  expect(filesIn(), 'the checkout').to.eql(AFTER)
}

describe('a landing that was cut off', () => {
  const FINISHED = {status: 'completed', merged: true}
  const UNDONE = {status: 'crashed', merged: false}

  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    box.write(BEFORE)
    box.commitAll()
  })

  // Of two calls in a row, one falls between the two steps that replace a file.
  for (const [command, at] of [
    ['run:list', MIDWAY],
    ['agent:list', MIDWAY + 1],
  ]) {
    it(`is finished by ${command}`, async () => {
      await cutOffLanding(at)
      await expectRecovery(command, AFTER, FINISHED)
    })

    it(`is undone by ${command} when the user has edited a file that was still to be written`, async () => {
      await cutOffLanding(at)
      const edited = editUnwrittenFile()
      await expectRecovery(command, {...BEFORE, [edited]: `USER\n${LINES}`}, UNDONE)
    })

    it(`is undone by ${command} when the user has changed branch`, async () => {
      await cutOffLanding(at)
      box.git('checkout', '-qb', 'elsewhere')
      await expectRecovery(command, BEFORE, UNDONE)
    })
  }

  it('is finished and told once when two commands come at once', async () => {
    await cutOffLanding()
    const commands = await Promise.all([box.oma(['run:list']), box.oma(['agent:list'])])
    commands.push(await box.oma(['run:list']))
    expect(filesIn(), 'the checkout').to.eql(AFTER)
    expect(
      commands.map(({code}) => code),
      'the exit codes',
    ).to.eql([0, 0, 0])
    expect(
      commands.filter(({stderr}) => stderr.includes('cut off')),
      'commands that told of it',
    ).to.have.length(1)
  })

  it('can be merged after it was undone', async () => {
    await cutOffLanding()
    const edited = editUnwrittenFile()
    expect(await box.json(['run:merge', 's/edit']), 'run:merge').to.include({merged: true})
    expect(filesIn(), 'the checkout').to.eql({...AFTER, [edited]: `USER\n${EDITED}`})
  })

  it('is finished by a resume, which does not launch the agent again', async () => {
    await cutOffLanding()
    await expectResumeWithoutAgent()
  })

  it('lands in a resume after it was undone, without the agent', async () => {
    await cutOffLanding()
    box.git('checkout', '-qb', 'elsewhere')
    await box.oma(['run:list'])
    box.git('checkout', '-q', '-')
    await expectResumeWithoutAgent()
  })
})
