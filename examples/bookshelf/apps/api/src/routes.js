import {books} from '../../../packages/catalog/index.js'

export function route(url) {
  if (url.pathname !== '/books') return {status: 404, body: {error: 'Not found'}}
  return {status: 200, body: books}
}
