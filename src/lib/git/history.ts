import {spawn} from 'node:child_process'
import {once} from 'node:events'
import {text} from 'node:stream/consumers'
import {GitError} from './git.js'

export interface FileChange {
  path: string
  /** The earlier path of a renamed file. */
  from: string | null
  /** Null for a binary file. */
  lines: {added: number; removed: number} | null
}

export interface Commit {
  /** In milliseconds. A rebase moves this one and keeps `authoredAt`. */
  committedAt: number
  authoredAt: number
  isMerge: boolean
  /** After the mailmap. */
  author: string
  subject: string
  coAuthors: string
  /** None for a merge, whose changes belong to the commits that it brings in. */
  files: FileChange[]
}

const HEADER_FIELDS = ['%ct', '%at', '%P', '%aN', '%s', '%(trailers:key=Co-authored-by,valueonly)']
const FILE_FIELD = /^\n?(\d+|-)\t(\d+|-)\t/

/** Whatever the config says, git runs no other program and prints one form. */
const LOG = [
  ...['-c', 'core.fsmonitor=false', '--no-pager', 'log', '--no-ext-diff', '--no-textconv', '--no-show-signature'],
  ...['--no-notes', '--no-color', '--no-relative', '--root', '--encoding=UTF-8', '-z'],
  `--format=${HEADER_FIELDS.join('%x00')}`,
]
const ENV = {
  // A partial clone would fetch the files that it lacks. The second is for a git that does not know the first.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: '',
  // One write for each buffer rather than for each commit.
  GIT_FLUSH: '0',
  // Its errors are told apart by their words.
  LC_ALL: 'C',
}

export interface HistoryOptions {
  /** In milliseconds, by the time of committing. */
  since?: number
  withFiles?: boolean
}

/** The commits that lead to HEAD, newest first, as git finds them. Leaving the loop ends git. */
export async function* readHistory(cwd: string, {since = 0, withFiles}: HistoryOptions): AsyncGenerator<Commit[]> {
  const args = [
    ...LOG,
    ...(withFiles ? ['--numstat', '--find-renames'] : []),
    `--max-age=${Math.max(0, Math.ceil(since / 1000))}`,
    // HEAD is missing before the first commit.
    ...['--ignore-missing', 'HEAD', '--'],
  ]
  const child = spawn('git', args, {cwd, env: {...process.env, ...ENV}, stdio: ['ignore', 'pipe', 'pipe']})
  await once(child, 'spawn')
  const ended = Promise.all([once(child, 'close'), text(child.stderr)])
  const parser = new LogParser()
  try {
    for await (const chunk of child.stdout.setEncoding('utf8')) yield parser.push(chunk)
    const [[exitCode], stderr] = await ended
    if (exitCode !== 0) throw new GitError(['log'], exitCode, '', stderr)
    yield parser.finish()
  } finally {
    child.kill()
  }
}

/** Reads the log in pieces of any size. Fields end with NUL, the one character that no name or message can hold. */
export class LogParser {
  private partialField = ''
  /** The fields so far of a header, or of a rename, which has three. */
  private pending: string[] = []
  /** Null while a header is being read. */
  private counts: RegExpExecArray | null = null
  private commit: Commit | undefined

  /** The commits that this piece completes. */
  push(piece: string): Commit[] {
    const fields = piece.split('\0')
    fields[0] = this.partialField + fields[0]
    this.partialField = fields.pop() as string
    const complete: Commit[] = []
    for (const field of fields) {
      this.pending.push(field)
      if (this.pending.length === 1) this.counts = FILE_FIELD.exec(field)
      if (this.counts) this.takeFile(this.counts)
      else if (this.pending.length === HEADER_FIELDS.length) {
        if (this.commit) complete.push(this.commit)
        this.takeHeader()
      }
    }
    return complete
  }

  finish(): Commit[] {
    return this.commit ? [this.commit] : []
  }

  private takeHeader(): void {
    const [committed, authored, parents = '', author = '', subject = '', coAuthors = ''] = this.pending
    this.commit = {
      committedAt: Number(committed) * 1000,
      authoredAt: Number(authored || committed) * 1000,
      isMerge: parents.includes(' '),
      author,
      subject,
      coAuthors,
      files: [],
    }
    this.pending = []
  }

  /** By index, because destructuring an array is slow until the code is warm, and this runs for every file. */
  private takeFile(counts: RegExpExecArray): void {
    const path = counts.input.slice(counts[0].length) || this.pending[2]
    if (path === undefined) return
    const lines = counts[1] === '-' ? null : {added: Number(counts[1]), removed: Number(counts[2])}
    this.commit?.files.push({path, from: this.pending[1] ?? null, lines})
    this.pending = []
  }
}
