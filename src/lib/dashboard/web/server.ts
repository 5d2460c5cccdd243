import {randomBytes} from 'node:crypto'
import {once} from 'node:events'
import {readFile} from 'node:fs/promises'
import {createServer, type IncomingMessage, type Server, type ServerResponse} from 'node:http'
import type {AddressInfo} from 'node:net'
import {EXIT, messageOf, OmaError, systemCode} from '../../base/errors.js'
import {inPackage} from '../../base/package-root.js'
import {exitCodeAfter, onStopSignal} from '../../process/signals.js'
import type {RunStore} from '../../store/store.js'
import {Feed} from '../feed.js'
import {HttpError, refuseForeign, requireToken, SAFETY_HEADERS} from './guard.js'
import {pushUpdates} from './push.js'
import {ROUTES} from './routes.js'

export interface DashboardAddress {
  url: string
  port: number
  token: string
}

const HOST = '127.0.0.1'
const EVENTS_PATH = '/api/events'
/** They hold nothing of the project, so they need no token. */
const PAGE_FILES = new Map([
  ['/', {file: 'index.html', type: 'text/html'}],
  ['/page.js', {file: 'page.js', type: 'text/javascript'}],
  ['/page.css', {file: 'page.css', type: 'text/css'}],
  ['/icon.svg', {file: 'icon.svg', type: 'image/svg+xml'}],
])

/** Returns once the server listens. It serves until a signal comes, and then calls `onStopped`. */
export async function serveDashboard(
  store: RunStore,
  wantedPort: number,
  onStopped: (exitCode: number) => void,
): Promise<DashboardAddress> {
  const server = createServer()
  const port = await listen(server, wantedPort)
  const token = randomBytes(24).toString('base64url')
  const feed = new Feed(store)
  server.on('request', (request, response) => {
    answer(request, response, feed, token).catch((error) => sendError(response, error))
  })
  const releaseSignals = onStopSignal((signal) => {
    releaseSignals()
    feed.close()
    server.close().closeAllConnections()
    onStopped(exitCodeAfter(signal))
  })
  return {url: `http://${HOST}:${port}/?token=${token}`, port, token}
}

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, HOST), 'listening')
    return (server.address() as AddressInfo).port
  } catch (error) {
    const message =
      systemCode(error) === 'EADDRINUSE' ? `Port ${port} is in use.` : `Cannot use port ${port}: ${messageOf(error)}.`
    throw new OmaError('invalid_input', message, 'Choose another with --port or DASHBOARD_PORT; 0 takes any free one.')
  }
}

async function answer(request: IncomingMessage, response: ServerResponse, feed: Feed, token: string): Promise<void> {
  response.setHeaders(new Map(Object.entries(SAFETY_HEADERS)))
  refuseForeign(request)
  const [, path = '', search] = /^([^?]*)(.*)$/.exec(request.url ?? '') ?? []
  const query = new URLSearchParams(search)
  const pageFile = PAGE_FILES.get(path)
  const route = ROUTES.get(path)
  if (!pageFile) requireToken(request, query, token)
  if (!pageFile && !route && path !== EVENTS_PATH) {
    throw new HttpError(404, `There is nothing at ${path}.`, `Use ${[...ROUTES.keys(), EVENTS_PATH].join(', ')}.`)
  }
  const method = route?.method ?? 'GET'
  if (request.method !== method) {
    response.setHeader('Allow', method)
    throw new HttpError(405, `${path} does not take ${request.method}.`, `Use ${method}.`)
  }

  if (pageFile) send(response, 200, pageFile.type, await readFile(inPackage('dist', 'web', pageFile.file)))
  else if (route) send(response, 200, 'application/json', JSON.stringify(await route.answer(feed, query)))
  else pushUpdates(feed, response)
}

function send(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  response.writeHead(status, {'Content-Type': `${type}; charset=utf-8`}).end(body)
}

function sendError(response: ServerResponse, thrown: unknown): void {
  const error =
    thrown instanceof OmaError
      ? thrown
      : new OmaError('internal', messageOf(thrown), 'Try again, or look at the run with: oma run:logs <run>')
  const body = JSON.stringify({error: error.message, code: error.code, hint: error.hint})
  if (response.headersSent) response.destroy()
  else send(response, statusOf(error), 'application/json', body)
}

function statusOf(error: OmaError): number {
  if (error instanceof HttpError) return error.status
  if (error.code === 'not_found') return 404
  return error.exitCode === EXIT.badInput ? 400 : 500
}
