import {mkdirSync} from 'node:fs'
import {dirname, join, posix} from 'node:path'
import {deferred} from '../base/deferred.js'
import {replaceFile} from '../base/files.js'
import {tryGit} from '../git/git.js'
import {CONFIG_FILE} from '../project/root.js'
import type {Payload} from '../remote/messages.js'

interface Loan {
  root: string
  content: string
  ended: Promise<void>
}

const loans = new Set<Loan>()

/**
 * Puts the job's config in `root`, where the gate reads the `verify` commands before the agent starts. Nothing else is
 * taken from this file. Jobs share a root, so one with another config waits until the returned function is called.
 */
export async function lendVerifyConfig(repository: string, root: string, payload: Payload): Promise<() => void> {
  const blob = `${payload.base}:${posix.join(payload.root, CONFIG_FILE)}`
  const content = (await tryGit(repository, ['cat-file', 'blob', blob])) ?? ''
  const findRival = (): Loan | undefined => [...loans].find((loan) => loan.root === root && loan.content !== content)
  for (let rival = findRival(); rival; rival = findRival()) await rival.ended

  mkdirSync(dirname(join(root, CONFIG_FILE)), {recursive: true})
  replaceFile(join(root, CONFIG_FILE), content)
  const {promise: ended, resolve: end} = deferred()
  const loan = {root, content, ended}
  loans.add(loan)
  return () => {
    loans.delete(loan)
    end()
  }
}
