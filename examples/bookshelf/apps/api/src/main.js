import {createServer} from 'node:http'
import {route} from './routes.js'

createServer((request, response) => {
  const {status, body} = route(new URL(request.url, 'http://localhost'))
  response.writeHead(status, {'content-type': 'application/json', 'access-control-allow-origin': '*'})
  response.end(JSON.stringify(body))
}).listen(3000, '127.0.0.1')
