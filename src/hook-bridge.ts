// Vendors run this as a hook, with the event on stdin. Exit code 2 blocks, for the reason on stderr.
import {readFileSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {text} from 'node:stream/consumers'
import {answerEvent} from './lib/agents/bridge/answer.js'
import {RECEIPT_FILE} from './lib/vendors/common/bridge.js'

const [jobFile, part] = process.argv.slice(2) as [string, string]

writeFileSync(join(dirname(jobFile), RECEIPT_FILE), 'ran')
void text(process.stdin).then(async (event) => {
  const {exitCode, stdout, stderr} = await answerEvent(
    JSON.parse(readFileSync(jobFile, 'utf8')),
    part,
    JSON.parse(event),
  )
  process.stdout.write(stdout)
  process.stderr.write(stderr)
  process.exitCode = exitCode
})
