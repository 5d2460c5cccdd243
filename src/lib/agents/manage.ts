import {mkdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync} from 'node:fs'
import {homedir} from 'node:os'
import {basename, dirname, join} from 'node:path'
import {OmaError} from '../base/errors.js'
import {createsAnew, replaceFile} from '../base/files.js'
import {displayPath} from '../base/paths.js'
import {readText} from '../base/read-text.js'
import {slugOf} from '../base/slug.js'
import {shellWord} from '../base/text.js'
import type {Project} from '../project/project.js'
import {Catalogue} from './catalogue.js'
import {type Agent, parseDefinition, type Scope} from './definition.js'
import {DefinitionError} from './front-matter.js'
import {type DefinitionChanges, EMPTY_DEFINITION, rewriteDefinition} from './rewrite.js'
import {AGENT_FOLDERS} from './sources.js'

export type OwnScope = Extract<Scope, 'project' | 'user'>

export function createAgent(
  project: Project,
  scope: OwnScope,
  {name, ...fields}: DefinitionChanges & {name: string},
): Agent {
  checkNewName(project, scope, name)
  const text = rewriteDefinition(EMPTY_DEFINITION, {name, ...fields})
  const definition = explainErrors(undefined, () => parseDefinition(text, name))
  const path = newPath(project, scope, name)
  writeNew(path, text)
  return {...definition, scope, path}
}

export function checkNewName(project: Project, scope: OwnScope, name: string): void {
  explainErrors(undefined, () => parseDefinition(EMPTY_DEFINITION, name))
  refuseTakenName(project, scope, name)
}

/** An agent's file, open for editing. One that came with oma or a plugin is saved as a copy of the user's own. */
export class AgentEdit {
  readonly text: string
  readonly path: string
  readonly isCopy: boolean
  private readonly scope: OwnScope
  private readonly project: Project

  constructor(project: Project, name: string, onlyUser: boolean) {
    const found = new Catalogue(project).fileOf(name, onlyUser ? 'user' : 'project')
    this.project = project
    this.text = readText(found.path)
    this.isCopy = !isOwn(found.scope)
    this.scope = isOwn(found.scope) ? found.scope : onlyUser ? 'user' : 'project'
    this.path = this.isCopy ? newPath(project, this.scope, name) : found.path
  }

  withChanges(changes: DefinitionChanges): string {
    return explainErrors(this.path, () => rewriteDefinition(this.text, changes))
  }

  /** Writes nothing unless the text is a valid definition. */
  save(text: string): Agent {
    const {path, scope} = this
    const definition = explainErrors(path, () => parseDefinition(text, basename(path).replace(/\.md$/i, '')))
    refuseTakenName(this.project, scope, definition.name, path)
    if (this.isCopy) writeNew(path, text)
    else if (text !== this.text) this.replace(text)
    return {...definition, scope, path}
  }

  /** Keeps the file's line ends, byte order mark, permissions, and a link that leads to it. */
  private replace(text: string): void {
    if (readText(this.path) !== this.text) {
      throw new OmaError(
        'invalid_input',
        `${displayPath(this.path)} was changed by someone else meanwhile.`,
        'Edit it again.',
      )
    }
    const original = readFileSync(this.path, 'utf8')
    const styled = original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text
    replaceFile(
      realpathSync(this.path),
      (original.startsWith('\ufeff') ? '\ufeff' : '') + styled,
      statSync(this.path).mode,
    )
  }
}

/** The file that `agent:delete` would remove. */
export function deletablePath(project: Project, name: string, onlyUser: boolean): string {
  const {path, scope} = new Catalogue(project).fileOf(name, onlyUser ? 'user' : 'project')
  if (isOwn(scope)) return path
  const hint = `To replace it in this project: oma agent:edit ${shellWord(name)}`
  throw new OmaError('unsupported', `"${name}" is a ${scope} agent, which cannot be deleted.`, hint)
}

/** Returns the definition of that name that is in effect afterwards, if there is one. */
export function deleteAgent(project: Project, name: string, path: string): Agent | undefined {
  rmSync(path)
  return new Catalogue(project).list().agents.find((agent) => slugOf(agent.name) === slugOf(name))
}

function isOwn(scope: Scope): scope is OwnScope {
  return scope === 'project' || scope === 'user'
}

function newPath(project: Project, scope: OwnScope, name: string): string {
  return join(scope === 'user' ? homedir() : project.root, AGENT_FOLDERS[0], `${slugOf(name)}.md`)
}

function refuseTakenName(project: Project, scope: OwnScope, name: string, ownPath?: string): void {
  const same = new Catalogue(project).list(scope).agents.find((agent) => slugOf(agent.name) === slugOf(name))
  if (same && ![same, ...same.shadows].some(({path}) => path === ownPath)) throw takenError(same.path as string, name)
}

function writeNew(path: string, text: string): void {
  mkdirSync(dirname(path), {recursive: true})
  if (!createsAnew(() => writeFileSync(path, text, {flag: 'wx'}))) throw takenError(path, basename(path, '.md'))
}

function takenError(path: string, name: string): OmaError {
  return new OmaError(
    'invalid_input',
    `${displayPath(path)} already has the name "${name}".`,
    `Pick another name, or: oma agent:edit ${shellWord(name)}`,
  )
}

function explainErrors<T>(path: string | undefined, read: () => T): T {
  try {
    return read()
  } catch (error) {
    if (!(error instanceof DefinitionError)) throw error
    throw new OmaError('invalid_input', error.message, 'Nothing was saved. Correct that and try again.').at(
      path && `${displayPath(path)}:${error.line}`,
    )
  }
}
