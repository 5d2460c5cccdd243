import {resolve} from 'node:path'
import {OmaError} from '../base/errors.js'
import {statIfPresent} from '../base/files.js'
import {decodeText, readText, refuseOversized} from '../base/read-text.js'

/** One word that starts like a path or ends like a text file. `/init` is a prompt; `/home/me/task` is not. */
const LOOKS_LIKE_A_PATH = /^(\.\.?\/\S*|~\/\S*|\/\S+\/\S*|[\w./-]+\.(md|txt))$/i

/** A prompt argument is the text itself, the path of a file, or `-` for stdin. */
export async function readPrompt(argument: string): Promise<string> {
  if (argument === '-') return readStdin()
  const file = statIfPresent(argument)
  if (file && !file.isDirectory()) return readText(resolve(argument))
  if (LOOKS_LIKE_A_PATH.test(argument)) {
    const hint = 'Correct the path, or write the task as a sentence.'
    throw new OmaError('invalid_input', `There is no prompt file "${argument}".`, hint)
  }
  return argument
}

async function readStdin(): Promise<string> {
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes += chunk.length
    refuseOversized(bytes, 'The prompt on stdin')
    chunks.push(chunk)
  }
  return decodeText(Buffer.concat(chunks), 'The prompt on stdin')
}
