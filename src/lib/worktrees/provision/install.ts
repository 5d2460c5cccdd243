import {existsSync} from 'node:fs'
import {dirname, join, relative, resolve} from 'node:path'
import {listFolder, namesIn} from '../../base/files.js'
import {foldersUpFrom, isInside} from '../../base/paths.js'
import {oneLine} from '../../base/text.js'
import {git} from '../../git/git.js'
import {readManifest} from '../../project/workspaces/documents.js'
import {worktreeEnv} from './environment.js'
import {lacksNamedPackage} from './freshness.js'
import {listFiles, listIgnored, outermost} from './ignored.js'
import {LOCKFILES, MANAGERS} from './managers.js'
import type {Provisioned, ProvisionOptions} from './provision.js'
import {mendLinksToOutside} from './relocate.js'

interface Install {
  folder: string
  command: string
}

const INSTALL_ENV = {
  // These would write git hooks and settings, which the checkout shares.
  HUSKY: '0',
  SKIP_INSTALL_SIMPLE_GIT_HOOKS: '1',
  // Poetry would install in it rather than in the project.
  VIRTUAL_ENV: undefined,
}

/** Runs the package manager wherever the copies do not give what the manifests and lockfiles ask for. */
export async function installMissing(options: ProvisionOptions, dependencies: string[]): Promise<Provisioned> {
  const {worktree, workspace, shell} = options
  const projects = findProjects(options, dependencies)
  const installs = (await Promise.all(projects.map((folder) => installsFor(folder, options)))).flat()
  const notes: string[] = []
  const hasManifest = existsSync(join(workspace, 'package.json'))
  if (projects.length === 0 && hasManifest && (await lacksNamedPackage(workspace, worktree))) {
    notes.push(
      'The worktree lacks dependencies, and there is no lockfile to install from. Install them in the checkout.',
    )
  }
  if (installs.length === 0) return {paths: [], notes}

  const before = new Set((await unrecorded(worktree)).flat())
  for (const {folder, command} of installs) {
    const {exitCode, output} = await shell(command, folder, {...worktreeEnv(options), ...INSTALL_ENV})
    if (exitCode === 0) continue
    const place = relative(worktree, folder) || 'the worktree'
    notes.push(
      `Dependencies may be missing: "${command}" failed in ${place}: ${gist(output)} Install them in the checkout.`,
    )
  }
  const [changed = [], ...added] = (await unrecorded(worktree)).map((paths) =>
    paths.filter((path) => !before.has(path)),
  )
  // What an install script did to tracked files is no part of the agent's work.
  if (changed.length > 0) await git(worktree, ['checkout-index', '-fuz', '--stdin'], {input: changed.join('\0')})
  const paths = outermost(added.flat())
  const installed = outermost([...dependencies, ...paths]).filter((path) => path.endsWith('node_modules/'))
  await mendLinksToOutside(
    installed.map((path) => resolve(worktree, path)),
    options,
  )
  return {paths, notes}
}

/** The folders with a lockfile that matter: around the workspace, and wherever the checkout has installed. */
function findProjects({worktree, workspace}: ProvisionOptions, dependencies: string[]): string[] {
  const hasLockfile = (folder: string): boolean => namesIn(folder).some((name) => LOCKFILES.has(name))
  const above = foldersUpFrom(workspace).filter((folder) => isInside(folder, worktree) && hasLockfile(folder))
  // Such as frontend/ and backend/. Deeper ones tend to be examples and fixtures.
  const below = above.length > 0 ? [] : foldersIn(workspace)
  const installed = dependencies.map((path) => dirname(join(worktree, path)))
  return [...new Set([...above, ...[...below, ...installed].filter(hasLockfile)])].sort()
}

/** Not links to folders, which can lead out of the worktree. */
function foldersIn(parent: string): string[] {
  return listFolder(parent).folders.map((name) => join(parent, name))
}

async function installsFor(folder: string, {checkout, worktree}: ProvisionOptions): Promise<Install[]> {
  const project = {folder, original: join(checkout, relative(worktree, folder))}
  const {packageManager} = await readManifest(join(folder, 'package.json'))
  const declared = Object.entries(MANAGERS).filter(([name]) => String(packageManager).startsWith(`${name}@`))
  const languages = new Set<string>()
  const installs: Install[] = []
  for (const [, {language, lockfiles, lags, command}] of [...declared, ...Object.entries(MANAGERS)]) {
    const lockfile = lockfiles.find((name) => existsSync(join(folder, name)))
    if (!lockfile || languages.has(language)) continue
    languages.add(language)
    if ((await lags(project, lockfile)) || (language === 'node' && (await lacksNamedPackage(folder, worktree)))) {
      installs.push({folder, command: command(folder)})
    }
  }
  return installs
}

/** The changed, the untracked and the ignored paths. */
function unrecorded(worktree: string): Promise<string[][]> {
  return Promise.all([
    listFiles(worktree, ['--modified']),
    listFiles(worktree, ['--others', '--exclude-standard', '--directory', '--no-empty-directory']),
    listIgnored(worktree),
  ])
}

/** Package managers put the cause in their first lines of errors, and advice after it. */
function gist(output: string): string {
  const start = output.search(/^.*(\berr(or\b|_|!)|not found)/im)
  return oneLine(start >= 0 ? output.slice(start) : output.slice(-200)).replace(/[^.…]$/, '$&.')
}
