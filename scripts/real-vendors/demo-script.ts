import {join} from 'node:path'
import {shellWord} from '../../src/lib/base/text.js'
import type {Conversation} from './scripted-model.js'
import type {Turn} from './turns.js'

const PLAN = `GET /books takes an optional q, and keeps the books whose title or author contains it, in any case.
The page gets a labelled search box that asks again as the user types.`

/** It forgets that a request may have no query, which the example's own test finds. */
const FILTER = `  const query = url.searchParams.get('q').trim().toLowerCase()
  const matches = ({title, author}) => [title, author].some((text) => text.toLowerCase().includes(query))
  return {status: 200, body: books.filter(matches)}`

const HEALTH = `export function route(url) {
  if (url.pathname === '/health') return {status: 200, body: {ok: true}}`

const REPAIRED: Turn = {answer: 'GET /books?q= filters by title and author, and without q lists all.'}

const SEARCH_TEST = `import assert from 'node:assert/strict'
import {test} from 'node:test'
import {route} from '../src/routes.js'

const search = (query) => route(new URL('http://localhost/books?q=' + query)).body.map(({title}) => title)

test('finds by author, in any case', () => assert.deepEqual(search('AUSTEN'), ['Emma', 'Persuasion']))
test('finds by part of a title', () => assert.deepEqual(search('march'), ['Middlemarch']))
test('finds nothing for an unknown word', () => assert.deepEqual(search('whale'), []))
`

/** What the model replies to each task of `examples/bookshelf/tasks.yaml`, in a copy of it at `project`. */
export function demoScript(project: string): Conversation[] {
  return [
    {
      when: 'does not pass these checks',
      // The first turn stands for the tool call that the conversation already holds.
      turns: [REPAIRED, editRoutes("url.searchParams.get('q')", "(url.searchParams.get('q') ?? '')"), REPAIRED],
    },
    {
      when: 'Cover the search with tests',
      turns: [
        withNode('fs.writeFileSync(...process.argv.slice(1))', 'apps/api/test/search.test.js', SEARCH_TEST),
        {answer: 'Added three tests of the search.'},
      ],
    },
    {
      when: 'Build the API side',
      turns: [
        editRoutes('  return {status: 200, body: books}', FILTER),
        {answer: 'GET /books?q= now filters by title and author. All tests pass.'},
      ],
    },
    {
      when: 'Add a health route',
      turns: [editRoutes('export function route(url) {', HEALTH), {answer: 'GET /health answers 200.'}],
    },
    {
      when: 'Build the search box',
      turns: [
        ...edit('index.html', {'  <ul': '  <label>Search <input id="search" type="search" /></label>\n  <ul'}),
        ...edit('src/main.js', {
          'function showBooks()': "function showBooks(query = '')",
          "/books')": "/books?q=' + encodeURIComponent(query))",
          '\nshowBooks()':
            "\ndocument.querySelector('#search').addEventListener('input', ({target}) => showBooks(target.value))\nshowBooks()",
        }),
        {answer: 'The page has a search box that filters as you type.'},
      ],
    },
    {
      when: 'Plan a search',
      turns: [{search: '/books'}, {read: join(project, 'apps/api/src/routes.js')}, {answer: PLAN}],
    },
  ]
}

function editRoutes(from: string, to: string): Turn {
  return replaceIn('src/routes.js', from, to)
}

function edit(file: string, replacements: Record<string, string>): Turn[] {
  return Object.entries(replacements).map(([from, to]) => replaceIn(file, from, to))
}

function replaceIn(file: string, from: string, to: string): Turn {
  const program =
    'const [f, a, b] = process.argv.slice(1); fs.writeFileSync(f, fs.readFileSync(f, "utf8").replace(a, b))'
  return withNode(program, file, from, to)
}

/** Files are written through the shell, from the workspace, because the script cannot know the worktree's path. */
function withNode(program: string, ...args: string[]): Turn {
  return {shell: ['node', '-e', program, ...args].map(shellWord).join(' ')}
}
