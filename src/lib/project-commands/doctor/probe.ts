import {realpathSync} from 'node:fs'
import {homedir} from 'node:os'
import {delimiter, dirname, isAbsolute} from 'node:path'
import {statIfPresent} from '../../base/files.js'
import {isInside} from '../../base/paths.js'
import {runProgram} from '../../process/run-program.js'
import {findGitTop} from '../../project/root.js'
import type {Machine} from '../../vendors/contract.js'

export const PROBE_LIMIT_MS = 10_000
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
    const command = {program, args, cwd: NEUTRAL_FOLDER, env: {PATH: this.searchPath()}}
    const {exit, ...output} = await runProgram(command, AbortSignal.timeout(PROBE_LIMIT_MS))
    return exit?.started ? {exitCode: exit.code, ...output} : undefined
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
