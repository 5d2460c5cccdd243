import {messageOf} from '../base/errors.js'
import type {Machine} from '../vendors/contract.js'
import type {Check, Subject} from './check.js'

const SECRET = 'sk-not-to-be-shown' // oma:allow-secret

export const PROBE_CHECKS: Check[] = [claimsOnlyItsModels, probesLogin]

/** The guard hides a throw here, so the adapter is asked directly. */
function* claimsOnlyItsModels({unguarded}: Subject): Iterable<string> {
  try {
    if (unguarded.servesModel?.('nobody-serves-this')) {
      yield "servesModel claims a made-up model, so other vendors would drop models that they do not list. Return true only for the vendor's own."
    }
  } catch (error) {
    yield `servesModel throws for an unknown model (${messageOf(error)}). Return false.`
  }
}

async function* probesLogin({adapter, request}: Subject): AsyncIterable<string> {
  const bare: Machine = {env: {}, home: request.workspace, read: () => undefined, run: async () => undefined}
  if ((await adapter.auth?.(bare))?.status === 'authenticated') {
    yield 'auth says "authenticated" on a machine with no login. Look only at its argument, and say "unknown" when in doubt.'
  }
  const fullOfSecrets: Machine = {
    ...bare,
    env: new Proxy({}, {get: () => SECRET}),
    read: () => SECRET,
    run: async () => ({exitCode: 0, stdout: SECRET, stderr: SECRET}),
  }
  if ((await adapter.auth?.(fullOfSecrets))?.method?.includes(SECRET)) {
    yield 'auth shows what it read as its method, which may be a key. Name the kind of login, such as "api-key".'
  }
}
