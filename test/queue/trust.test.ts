import {createRequire} from 'node:module'
import {expect} from 'chai'
import {Signer} from '../../plugins/queue/src/redis/signer.js'
import {box, eventually} from '../support/sandbox.js'
import {keys, redis, SECRET, SIGN_AND_WAIT, startWorker, submit, untilSigned, useCluster} from './cluster.js'
import {PLUGIN} from './link-plugin.js'

const {Queue} = createRequire(`${PLUGIN}/`)('bullmq')
const stranger = new Signer('another-secret-that-is-just-as-long')

const prefix = () => keys('*:workers')[0].replace(/:workers$/, '')

async function addJob(queueName, jobId, data) {
  const queue = new Queue(queueName, {connection: {url: redis.url}, prefix: `${prefix()}:queues`})
  await queue.add('task', data, {jobId})
  await queue.close()
  redis.run('publish', `${prefix()}:doorbell`, '')
}

/** The order that a worker is carrying out, as anyone who can read Redis sees it. */
function currentOrder() {
  const key = keys('*:lock')[0].replace(/:lock$/, '')
  const sealed = JSON.parse(redis.run('hget', key, 'data')[0])
  return {key, sealed, ...new Signer(SECRET).open(key, sealed).replyTo}
}

describe('signatures', () => {
  it('hold only for the same secret, place and text', () => {
    const signer = new Signer(SECRET)
    const sealed = signer.seal('here', {n: 1.5})
    expect(signer.open('here', sealed)).to.eql({n: 1.5})
    expect([signer.open('there', sealed), stranger.open('here', sealed)]).to.eql([undefined, undefined])
    for (const damaged of [
      sealed.replace('1.5', '2.5'),
      sealed.slice(1),
      `é${sealed.slice(1)}`,
      '',
      '.',
      '{}',
      null,
      {},
    ])
      expect(signer.open('here', damaged)).to.equal(undefined)
  })
})

describe('what is written to Redis without the secret', () => {
  useCluster()

  it('is not run as a job: unsigned, signed with another secret, moved, or delivered again', async () => {
    const worker = await startWorker('one', {slots: 2})
    const run = submit(SIGN_AND_WAIT)
    await untilSigned('one')
    const {key, sealed, inbox, topic} = currentOrder()
    await addJob('any', 'unsigned', {replyTo: {inbox, topic}})
    await addJob('any', 'forged', stranger.seal(`${prefix()}:queues:any:forged`, {replyTo: {inbox, topic}}))
    await addJob('any', topic, sealed)
    await eventually(() => worker.output().split('Refused a job').length === 4)

    // A second delivery takes the lock, so the first attempt ends too, and a new one does the task.
    const second = await startWorker('two')
    worker.signal('SIGTERM')
    await worker.said('Taking no more jobs')
    redis.run('lpush', key.replace(topic, 'wait'), topic)
    redis.run('publish', `${prefix()}:doorbell`, '')
    await second.said('no longer on offer')
    box.release('go')
    const result = await run
    expect([result.status, box.read('a.txt')]).to.eql(['completed', `base ${result.worker}`])
  })

  it('is not taken for a message or a worker', async () => {
    await startWorker('one')
    const run = submit(SIGN_AND_WAIT)
    await untilSigned('one')
    const {inbox, topic} = currentOrder()
    const key = `${prefix()}:inboxes:${inbox}`
    const replyTo = {inbox: 'stranger', topic: 'stranger'}
    const claim = {topic, from: 'stranger', position: 0, message: {type: 'claim', worker: 'stranger', replyTo}}
    for (const letter of ['{', stranger.seal(key, claim), new Signer(SECRET).seal('another inbox', claim)])
      redis.run('xadd', key, '*', 'letter', letter)
    redis.run('copy', `${prefix()}:workers:one`, `${prefix()}:workers:copy`)
    redis.run('zadd', `${prefix()}:workers`, String(Date.now()), 'copy', String(Date.now()), '\u001b[2J')
    expect((await box.json(['worker:list'])).workers.map(({name}) => name)).to.eql(['one'])

    box.release('go')
    expect(await run).to.deep.include({status: 'completed', worker: 'one', notes: []})
    // A genuine claim would have been turned down by letter.
    expect(keys('*:inboxes:stranger')).to.eql([])
  })
})
