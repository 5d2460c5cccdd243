import {execFileSync} from 'node:child_process'
import {once} from 'node:events'
import fs from 'node:fs'
import {connect, createServer} from 'node:net'
import {join} from 'node:path'
import tls from 'node:tls'
import {expect} from 'chai'
import {box, eventually} from '../support/sandbox.js'
import {redis, SIGN_AND_WAIT, startWorker, submit, untilSigned, useCluster} from './cluster.js'
import {PASSWORD, RedisServer} from './redis-server.js'

describe('a Redis behind an endpoint', () => {
  useCluster()
  let endpoint
  afterEach(() => void endpoint?.close())

  function forward(socket, port: number) {
    const upstream = connect(port, '127.0.0.1')
    socket.on('error', () => upstream.destroy()).pipe(upstream)
    upstream.on('error', () => socket.destroy()).pipe(socket)
  }

  async function listen(server, scheme: string, host: string) {
    endpoint = server.listen(0, '127.0.0.1')
    await once(endpoint, 'listening')
    box.env.OMA_QUEUE_URL = `${scheme}://:${PASSWORD}@${host}:${endpoint.address().port}`
  }

  it('is reached over TLS where the server name picks the database', async () => {
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(box.base, name))
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost'.split(' ')
    execFileSync('openssl', [...request, '-keyout', key, '-out', cert], {stdio: 'pipe'})
    box.env.NODE_EXTRA_CA_CERTS = cert
    const server = tls.createServer({key: fs.readFileSync(key), cert: fs.readFileSync(cert)}, (socket) =>
      socket.servername === 'localhost' ? forward(socket, redis.port) : socket.destroy(),
    )
    await listen(server, 'rediss', 'localhost')
    expect(await box.json(['worker:list'])).to.deep.include({exit: 0, workers: []})
  })

  it('is followed through a failover that leaves the old sockets on a replica', async () => {
    const standby = new RedisServer(join(box.base, 'standby'))
    redis.run('config', 'set', 'repl-diskless-sync-delay', '0', 'masterauth', PASSWORD)
    await standby.start('--masterauth', PASSWORD, '--replicaof', '127.0.0.1', String(redis.port))
    try {
      let primary = redis
      await listen(
        createServer((socket) => forward(socket, primary.port)),
        'redis',
        '127.0.0.1',
      )
      await startWorker('one')
      const run = submit(SIGN_AND_WAIT)
      await untilSigned('one')
      await eventually(() => standby.run('info', 'replication').join().includes('master_link_status:up'))
      redis.run('failover')
      await eventually(() => redis.run('info', 'replication').join().includes('master_failover_state:no-failover'))
      expect(redis.run('role')[0]).to.equal('slave')
      primary = standby
      box.release('go')
      const result = await run
      expect(result, result.message).to.include({status: 'completed', merged: true})
      expect([box.read('a.txt'), box.calls().length]).to.eql(['base one', 1])
    } finally {
      await standby.stop()
    }
  })
})
