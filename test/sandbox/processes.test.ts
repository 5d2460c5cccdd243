import fs from 'node:fs'
import {join} from 'node:path'
import {expect} from 'chai'
import {box, eventually, isAlive} from '../support/sandbox.js'
import {spawnJs} from '../support/scripted.js'
import {commandsAlive, tryWrites, useBubblewrap} from './support.js'

const ready = () => eventually(() => box.exists('../notes/ready'))
const isSaved = () => box.exists('../notes/saved')
const nothingIsLeft = () => eventually(() => commandsAlive().length === 0)
/** Takes a moment over saving its work when it is asked to end. */
const saver = () =>
  `process.on('SIGTERM', () => setTimeout(() => { fs.writeFileSync('${box.notes}/saved', ''); process.exit() }, 300)); fs.writeFileSync('${box.notes}/ready', ''); setTimeout(() => {}, 60000)`
/** Has no marker, group or parent. It keeps only HOME, by which the test finds it. */
const daemon = (source) => {
  box.write({'../notes/daemon.cjs': `const fs = require('fs'); ${source}`})
  return `sh('(env -i HOME=$HOME ${box.bin}/setsid ${process.execPath} ${box.notes}/daemon.cjs </dev/null >/dev/null 2>&1 &)'); await until('ready')`
}

describe('processes in the sandbox', () => {
  useBubblewrap()

  it('get time to save their work at a stop', async () => {
    const run = spawnJs(`${saver()}; await hang()`)
    await ready()
    await box.json(['run:stop', 's'])
    expect([(await run).status, isSaved()]).to.eql(['stopped', true])
    await nothingIsLeft()
  })

  it('can be ended through the PID file, with the same time to save', async () => {
    const run = spawnJs(`${saver()}; await hang()`)
    await ready()
    const pid = Number(fs.readFileSync(join(box.tmp, 'subagent-s-qa.pid'), 'utf8'))
    expect(isAlive(pid)).to.equal(true)
    process.kill(pid)
    expect([(await run).message, isSaved()]).to.eql(['claude was ended by SIGTERM.', true])
  })

  it('are judged by their exit code or signal, as outside it', async () => {
    for (const js of [
      'process.exit(3)',
      'process.exit(401)',
      `process.kill(process.pid, 'SIGKILL')`,
      `process.kill(process.pid, 'SIGTERM'); await hang()`,
    ]) {
      const [inside, outside] = [await spawnJs(js), await spawnJs(js, '--sandbox', 'off')]
      const {status, reason, message, exitCode} = outside
      expect(inside).to.include({sandboxed: true, status, reason, message, exitCode})
    }
  })

  it('end with the run even as a daemon, which is asked first', async () => {
    const run = await spawnJs(daemon(saver()))
    expect([run.status, isSaved(), commandsAlive().filter((command) => /daemon|bwrap/.test(command))]).to.eql([
      'completed',
      true,
      [],
    ])
  })

  it('all end when oma is killed, even a daemon that ignores SIGTERM', async () => {
    const stubborn = `process.on('SIGTERM', () => {}); fs.writeFileSync('${box.notes}/ready', ''); setTimeout(() => {}, 60000)`
    const {child} = box.oma(['agent:spawn', 'qa', `js ${daemon(stubborn)}; await hang()`, 's'])
    await ready()
    expect(commandsAlive().join()).to.include('daemon.cjs')
    child.kill('SIGKILL')
    await nothingIsLeft()
  })

  describe('of a nested oma', () => {
    const nested = (js, flags = '') => {
      box.write({'../notes/inner.md': `js ${js}`})
      return `return sh('oma agent:spawn backend - inner --json ${flags} < ${box.notes}/inner.md || true')`
    }

    it('are sandboxed without a second sandbox, also in a worktree of their own', async () => {
      const outer = await spawnJs(
        nested(tryWrites('b.txt', `${box.home}/h`), '--isolation worktree'),
        '--isolation',
        'none',
      )
      expect(JSON.parse(outer.answer)).to.include({
        status: 'completed',
        sandboxed: true,
        answer: '["b.txt"]',
        merged: true,
      })
      expect(box.read('b.txt')).to.equal('x')
    })

    it('read as running from outside, and can be stopped from there', async () => {
      const outer = spawnJs(nested(`${saver()}; await hang()`, '--isolation none'), '--isolation', 'none')
      await ready()
      expect((await box.json(['agent:status', 'inner'])).agents[0].status).to.equal('running')
      expect((await box.json(['run:stop', 'inner'])).runs[0].status).to.equal('stopped')
      expect([JSON.parse((await outer).answer).status, isSaved()]).to.eql(['stopped', true])
    })

    it('end with the outer run, and are recorded as stopped', async () => {
      const js = nested(`${saver()}; await hang()`, '--no-wait --isolation none').replace('return ', '')
      expect(await spawnJs(`${js}; await until('ready')`, '--isolation', 'none')).to.include({status: 'completed'})
      expect([(await box.json(['agent:status', 'inner'])).agents[0].status, isSaved()]).to.eql(['stopped', true])
      await nothingIsLeft()
    })

    it('see the outer run as running, and leave its PID file alone', async () => {
      box.write({'../notes/inner.md': 'js '})
      const js = `const pid = () => get(env.TMPDIR + '/subagent-s-qa.pid'); await sleep(200); const before = pid()
        sh('oma agent:spawn qa - s --isolation none < ${box.notes}/inner.md'); return [before !== null && pid() === before, sh('oma agent:status s qa').trim()]`
      expect((await spawnJs(js.replace('\n', ';'), '--isolation', 'none')).answer).to.equal('true,qa:running')
    })
  })
})
