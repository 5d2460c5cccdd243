import {createWriteStream} from 'node:fs'
import {join} from 'node:path'
import {pipeline} from 'node:stream/promises'
import {messageOf, OmaError} from '../../../base/errors.js'
import {namesIn} from '../../../base/files.js'
import {oneLine} from '../../../base/text.js'
import {MINUTE_MS} from '../../../base/units.js'
import {git} from '../../../git/git.js'
import {findProgram} from '../../../process/find-program.js'
import {runProgram} from '../../../process/run-program.js'
import {archiveTree, MAX_ARCHIVE_BYTES, oversizedArchive} from './archive.js'
import {type Source, withoutCredentials} from './source.js'
import type {Tree} from './tree.js'

const TIME_LIMIT_MINUTES = 5

export interface FetchContext {
  root: string
  /** An empty folder that the caller removes. */
  scratch: string
  signal: AbortSignal
}

/** Each gives the path of a tar archive. */
const FETCHERS = {
  archive: async ({location}: Source): Promise<string> => location,
  download,
  git: archiveFromGit,
  npm: archiveFromNpm,
}

export async function fetchTree(source: Source, kind: keyof typeof FETCHERS, context: FetchContext): Promise<Tree> {
  const deadline = AbortSignal.timeout(TIME_LIMIT_MINUTES * MINUTE_MS)
  const signal = AbortSignal.any([context.signal, deadline])
  const archive = await FETCHERS[kind](source, {...context, signal}).catch((error: Error) => {
    context.signal.throwIfAborted()
    if (error instanceof OmaError) throw error
    const cause = deadline.aborted ? `it took over ${TIME_LIMIT_MINUTES} minutes` : messageOf(error.cause ?? error)
    throw new OmaError(
      'unresponsive',
      `Cannot fetch it: ${oneLine(withoutCredentials(cause), 400)}`,
      'Nothing was changed. Check the name, your access to it and the network.',
    )
  })
  return archiveTree(archive)
}

async function download({location}: Source, {scratch, signal}: FetchContext): Promise<string> {
  const response = await fetch(location, {signal})
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}.`)
  if (response.headers.get('content-type')?.startsWith('text/html')) {
    throw new OmaError('invalid_input', 'This is a web page.', 'For a git repository, put "git+" before the URL.')
  }
  async function* limited(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    let bytes = 0
    for await (const chunk of chunks) {
      bytes += chunk.length
      if (bytes > MAX_ARCHIVE_BYTES) throw oversizedArchive()
      yield chunk
    }
  }
  const archive = join(scratch, 'download')
  await pipeline(limited(response.body), createWriteStream(archive))
  return archive
}

/** With no checkout there are no submodules, and no link or script of the repository ever lies on disk. */
async function archiveFromGit({location, ref}: Source, {scratch, signal}: FetchContext): Promise<string> {
  const archive = join(scratch, 'commit.tgz')
  const env = {
    GIT_DIR: join(scratch, 'git'),
    GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh',
    GIT_TERMINAL_PROMPT: '0',
    GIT_LFS_SKIP_SMUDGE: '1',
  }
  await git(scratch, ['init', '--quiet', '--bare', '--template='], {env, signal})
  await git(scratch, ['fetch', '--quiet', '--depth=1', '--no-tags', '--', location, ref || 'HEAD'], {env, signal})
  await git(scratch, ['archive', `--output=${archive}`, 'FETCH_HEAD'], {env, signal})
  return archive
}

/** npm knows the user's registries, tokens and proxies, and checks the download. It runs in the project for its `.npmrc`. */
async function archiveFromNpm({location}: Source, {root, scratch, signal}: FetchContext): Promise<string> {
  const flags = ['--ignore-scripts', '--no-update-notifier', '--fetch-retries=0', '--loglevel=error', '--logs-max=0']
  const places = [`--pack-destination=${scratch}`, `--cache=${join(scratch, 'cache')}`]
  const program = findProgram('npm', root)
  if (!program) throw new Error('npm is not installed.')
  const args = ['pack', ...flags, ...places, location]
  const {exit, stderr} = await runProgram({program, args, cwd: root, env: {}}, signal)
  const archive = namesIn(scratch).find((name) => name.endsWith('.tgz'))
  if (exit?.started && exit.code === 0 && archive) return join(scratch, archive)
  const reasons = exit?.started === false ? exit.cause : stderr.split('\n').slice(0, 2).join(' ')
  throw new Error(reasons.replace(/npm (error|ERR!) /g, ''))
}
