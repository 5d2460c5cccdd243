import {realpathSync} from 'node:fs'
import {dirname, isAbsolute} from 'node:path'
import {pathToFileURL} from 'node:url'
import {currentEnv, homeFolder} from '../../base/environment.js'
import {statIfPresent} from '../../base/files.js'
import {foldersUpFrom, isInside} from '../../base/paths.js'
import {escapeRegExp, shellWord} from '../../base/text.js'
import type {Move, Places} from './relocate.js'

/** The shortest limit among kernels. */
const MAX_SHEBANG_LENGTH = 127

/** Replaces absolute paths and `file:` URLs. The first move that fits a path wins. */
export function rewritePaths(text: string, moves: Move[]): string {
  const replacements = new Map(
    moves.flatMap(({from, to}) => [
      [pathToFileURL(from).href, pathToFileURL(to).href],
      [from, to],
    ]),
  )
  const names = [...replacements.keys()].map((name) => escapeRegExp(name))
  // Whole paths only: with a checkout at /app, neither /app-old nor the end of /app/packages/app is one.
  const wholePath = new RegExp(`(?<![\\p{L}\\p{N}_.@+})-])(?:${names.join('|')})(?=[/"'\\s:;,]|$)`, 'gu')
  const rewritten = text.replace(wholePath, (path) => replacements.get(path) as string)
  return rewritten === text ? text : quoteWhereNeeded(rewritten)
}

/** In a prompt or a command, a path of the checkout or of another task's worktree means the same place in this one. */
export function pathsIntoWorktree(text: string, {checkout, worktree}: Places): string {
  const home = homeFolder()
  const spellings = new Map<string, string>()
  for (const name of [checkout, ...aliasOf(checkout)]) {
    const fromHome = (path: string, start: string): string =>
      isInside(path, home) ? start + path.slice(home.length) : path
    for (const start of name === home ? [home] : [home, '~', '$HOME', '"$HOME"', `\${HOME}`]) {
      const [from, to] = [fromHome(name, start), fromHome(worktree, isInside(name, home) ? start : home)]
      spellings.set(from.replaceAll(' ', '\\ '), to.replaceAll(' ', '\\ ')).set(from, to)
    }
  }
  const tops = [`${escapeRegExp(dirname(worktree))}/\\d+`, ...[...spellings.keys()].map(escapeRegExp)].join('|')
  return text.replace(
    new RegExp(`(?<![\\p{L}\\p{N}_.@+~-])(?:${tops})(?![\\p{L}\\p{N}_@+-]|\\.[\\p{L}\\p{N}])`, 'gu'),
    (path) => spellings.get(path) ?? worktree,
  )
}

/** The checkout as the user's shell names it, when that got there through a link. */
function aliasOf(checkout: string): string[] {
  const {PWD} = currentEnv()
  const folders = PWD && isAbsolute(PWD) ? foldersUpFrom(PWD) : []
  return folders.filter((folder) => folder !== checkout && statIfPresent(folder) && realpathSync(folder) === checkout)
}

/** A virtual environment's scripts were written for a path that needed no quotes, and the new one may. */
function quoteWhereNeeded(script: string): string {
  return script
    .replace(/^#!(\/.*\/bin\/python[\d.]*)( -\w+)?$/my, (line, python: string, flags = '') =>
      /\s/.test(python) || line.length > MAX_SHEBANG_LENGTH
        ? // A shell and Python both read these lines; pip writes the same.
          `#!/bin/sh\n'''exec' ${shellWord(python)}${flags} "$0" "$@"\n' '''`
        : line,
    )
    .replace(/^(\s*(?:export )?VIRTUAL_ENV=)(\/.*)$/gm, (_, start: string, path: string) => start + shellWord(path))
}
