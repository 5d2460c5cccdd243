import assert from 'node:assert/strict'
import {test} from 'node:test'
import {route} from '../src/routes.js'

test('lists every book', () => {
  assert.equal(route(new URL('http://localhost/books')).body.length, 4)
})
