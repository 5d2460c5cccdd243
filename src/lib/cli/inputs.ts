import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'
import {DURATION_FORM, parseDuration} from '../base/duration.js'
import {OmaError} from '../base/errors.js'

// Every argument has `ignoreStdin`, or oclif fills a missing one from stdin and eats a shell loop's input.

export function requiredArg(description: string) {
  return Args.string({description, required: true, ignoreStdin: true})
}

export function optionalArg(description: string) {
  return Args.string({description, ignoreStdin: true})
}

export function listArg(description: string, {required = false} = {}) {
  return Args.string({description, multiple: true, required, ignoreStdin: true})
}

export const RUN_ARG = 'A run id (session/task), a session with one run, or "latest".'
export const TARGET_ARG = 'A session id, a run id (session/task), or "latest" for all that the last command started.'

export const durationFlag = Flags.custom<number>({
  helpValue: '<duration>',
  async parse(text) {
    const ms = parseDuration(text)
    if (ms === undefined) throw new OmaError('usage', `"${text}" is not a valid duration.`, `Give ${DURATION_FORM}.`)
    return ms
  },
})

export const agentsFlag = Flags.string({
  description: 'More agents, for this command only: JSON, or a JSON file.',
  helpValue: '<json|file>',
})
