import {realpathSync} from 'node:fs'
import {homedir} from 'node:os'
import {delimiter, dirname, isAbsolute} from 'node:path'
import {atMost} from '../base/at-most.js'
import {statIfPresent} from '../base/files.js'
import {isInside} from '../base/paths.js'
import {launch} from '../process/launch.js'
import {Tail} from '../process/output.js'
import {newMarker} from '../process/tree.js'
import {reapIfKilled} from '../process/watcher.js'
import {findGitTop} from '../project/root.js'
import type {Machine} from '../vendors/contract.js'

export const PROBE_LIMIT_MS = 10_000
const OUTPUT_BYTES = 64 * 1024
/** No project lies there or above it, so no project's settings can start a hook or an MCP server. */
const NEUTRAL_FOLDER = '/'

export type Answer = Awaited<ReturnType<Machine['run']>>

/** Asks programs about themselves, and never one that came with the project. */
export class Prober {
  private readonly projectFolders: string[]

  constructor(root: string) {
    // The home folder is the root when oma runs there, and holds the user's own programs.
    const noProjects = ['/', resolved(homedir())]
    this.projectFolders = [root, findGitTop(root) ?? root].map(resolved).filter((path) => !noProjects.includes(path))
  }

  /** A link counts at both of its ends. */
  isFromProject(program: string): boolean {
    return this.isInProject(dirname(program)) || this.isInProject(program)
  }

  /** Undefined when the program does not start, or takes too long. Nothing that it started is left. */
  async ask(program: string, args: string[]): Promise<Answer> {
    if (this.isFromProject(program)) return undefined
    const marker = newMarker()
    const output = {stdout: new Tail(OUTPUT_BYTES), stderr: new Tail(OUTPUT_BYTES)}
    // A probe has its own session, which Ctrl-C does not reach.
    const releaseWatcher = reapIfKilled(marker)
    try {
      const launched = launch({
        program,
        args,
        cwd: NEUTRAL_FOLDER,
        env: {PATH: this.searchPath()},
        stdin: '',
        marker,
        onOutput: (stream, chunk) => output[stream].push(chunk),
      })
      const exit = await atMost(PROBE_LIMIT_MS, launched.exit)
      await launched.end()
      return exit?.started
        ? {exitCode: exit.code, stdout: output.stdout.text(), stderr: output.stderr.text()}
        : undefined
    } finally {
      releaseWatcher()
    }
  }

  /** npm puts the project's `node_modules/.bin` on PATH, where a script's `#!/usr/bin/env node` would look too. */
  private searchPath(): string {
    const folders = (process.env.PATH ?? '').split(delimiter)
    return folders.filter((folder) => isAbsolute(folder) && !this.isInProject(folder)).join(delimiter)
  }

  private isInProject(path: string): boolean {
    return this.projectFolders.some((folder) => isInside(path, folder) || isInside(resolved(path), folder))
  }
}

function resolved(path: string): string {
  return statIfPresent(path) ? realpathSync(path) : path
}
