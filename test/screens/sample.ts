import {storeRun} from '../dashboard/support.js'
import {box} from '../support/sandbox.js'

const PATCH = `diff --git a/apps/api/src/routes.js b/apps/api/src/routes.js
--- a/apps/api/src/routes.js
+++ b/apps/api/src/routes.js
@@ -1,4 +1,6 @@
 import {books} from '@bookshelf/catalog'
+import {reviewsOf} from './reviews.js'
 export const routes = {
-  '/books': () => books,
+  '/books': () => books.map((book) => ({...book, rating: reviewsOf(book.id).average})),
+  '/books/:id/reviews': ({id}, {cursor}) => reviewsOf(id).page(cursor),
 }
`

/** A made-up afternoon's work, to look at the page with. */
export function storeSample() {
  const now = Date.now()
  const ago = (seconds) => new Date(now - seconds * 1000).toISOString()
  const usage = (inputTokens, costUsd = null) => ({
    inputTokens,
    cachedTokens: Math.round(inputTokens * 0.7),
    outputTokens: Math.round(inputTokens / 23),
    costUsd,
  })
  const tool = (at, name, detail) => ({at: ago(at), type: 'tool', tool: name, kind: 'other', detail})
  const say = (at, text) => ({at: ago(at), type: 'text', text})
  const failed = {name: 'npm test', status: 'fail', message: 'exit 1', findings: [], attempt: 1, tree: null}
  const output = 'not ok 4 - shows an empty state without reviews\n  expected "No reviews yet", got "NaN stars"'
  const earlier = [
    ['upgrade-express', 3, 'completed', 9000],
    ['flaky-login-test', 1, 'failed', 6100],
    ['search-by-author', 4, 'completed', 4300],
    ['audit-dependencies', 2, 'stopped', 2500],
  ]
  for (const [session, count, status, seconds] of earlier) {
    const times = {createdAt: ago(seconds), startedAt: ago(seconds), endedAt: ago(seconds - 200)}
    for (let index = 0; index < count; index++) storeRun(`${session}/task-${index}`, {status, ...times})
  }

  const done = (start, end, answer) => ({startedAt: ago(start), endedAt: ago(end), answer, attempts: 1})
  const working = (start, activity) => ({status: 'running', startedAt: ago(start), lastOutputAt: ago(1), activity})
  const runs = {
    plan: {
      agent: 'pm',
      vendor: 'gemini',
      ...done(470, 385, 'Three steps: schema, API, then the page.'),
      usage: usage(21_400),
    },
    schema: {
      needs: ['plan'],
      vendor: 'codex',
      ...done(384, 262, 'Added the reviews table and its migration.'),
      usage: usage(48_900),
    },
    api: {
      needs: ['schema'],
      ...done(
        260,
        70,
        'Reviews are listed, paged and rated.\n\nGET /books/:id/reviews gives 20 at a time, newest first.',
      ),
      usage: usage(132_000, 0.61),
      changes: {files: 1, added: 3, removed: 1},
    },
    page: {
      agent: 'frontend',
      needs: ['plan'],
      ...working(383, 'Bash npm test -w apps/web'),
      attempts: 2,
      usage: usage(187_300, 0.84),
      checks: [
        {...failed, output},
        {...failed, name: 'npm run lint', status: 'pass', message: 'exit 0'},
      ],
      events: [
        tool(370, 'Read', 'apps/web/src/main.js'),
        say(340, 'The book card has room under the title, so the rating goes there and opens the list of reviews.'),
        tool(260, 'Write', 'apps/web/src/reviews.js'),
        tool(170, 'Edit', 'apps/web/src/main.js'),
        {at: ago(61), type: 'check', ...failed, output},
        say(32, 'A book without reviews divides by zero. I will show the empty state before averaging.'),
        tool(14, 'Edit', 'apps/web/src/reviews.js'),
        tool(1, 'Bash', 'npm test -w apps/web'),
      ],
    },
    docs: {needs: ['api'], vendor: 'qwen', ...working(68, 'Edit docs/api.md'), usage: usage(9200)},
    review: {agent: 'qa', vendor: 'codex', needs: ['page', 'docs'], status: 'queued'},
  }
  for (const [position, [task, facts]] of Object.entries(runs).entries()) {
    storeRun(`book-reviews/${task}`, {createdAt: ago(470), position, ...facts})
  }
  box.write({'.agents/results/book-reviews/api.diff': PATCH})
}
