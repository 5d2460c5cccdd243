import {once} from 'node:events'
import type {Readable} from 'node:stream'
import {messageOf} from '../../base/errors.js'
import type {Fields} from '../../base/fields.js'
import {findProgram} from '../../process/find-program.js'
import {spawnProcess} from '../../process/spawn.js'
import {timeoutSecondsOf} from '../../vendors/common/bridge.js'
import {textsOf} from '../../vendors/common/settings-file.js'
import type {Hook} from '../../vendors/contract.js'

const FOLDER_VARIABLES = ['CLAUDE_PROJECT_DIR', 'CODEBUDDY_PROJECT_DIR', 'GEMINI_PROJECT_DIR', 'QWEN_PROJECT_DIR']
/** From this code up, a shell says that the command could not start, or was killed. */
export const DID_NOT_RUN = 126

export interface Answer {
  exitCode: number
  stdout: string
  stderr: string
}

/** Runs a hook's command as if its vendor had started in `folder`. */
export async function runHook(hook: Hook, event: Fields, folder: string): Promise<Answer> {
  const {command, args} = hook.handler
  const placeholder = new RegExp(`\\$\\{(?:${FOLDER_VARIABLES.join('|')})\\}`, 'g')
  const [program = '', ...words] = Array.isArray(args)
    ? [String(command), ...textsOf(args)].map((word) => word.replace(placeholder, () => folder))
    : [findProgram('bash', folder) ?? '/bin/sh', '-c', String(command)]
  const env = Object.fromEntries(FOLDER_VARIABLES.map((name) => [name, folder]))
  const child = spawnProcess(program, words, {cwd: folder, env})
  // A hook need not read its input.
  child.stdin?.on('error', () => {}).end(JSON.stringify(event))
  const output = {stdout: '', stderr: ''}
  for (const name of ['stdout', 'stderr'] as const) {
    ;(child[name] as Readable).setEncoding('utf8').on('data', (text: string) => {
      output[name] += text
    })
  }
  const seconds = timeoutSecondsOf(hook)
  const timer = setTimeout(() => {
    output.stderr += `It gave no answer in ${seconds} s.`
    process.kill(-(child.pid as number), 'SIGKILL')
  }, seconds * 1000)
  try {
    const [code] = await once(child, 'close')
    return {...output, exitCode: code ?? DID_NOT_RUN}
  } catch (error) {
    return {exitCode: DID_NOT_RUN, stdout: '', stderr: messageOf(error)}
  } finally {
    clearTimeout(timer)
  }
}
