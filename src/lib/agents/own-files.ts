import {mkdirSync, writeFileSync} from 'node:fs'
import {basename, dirname, join} from 'node:path'
import {homeFolder} from '../base/environment.js'
import {OmaError} from '../base/errors.js'
import {createsAnew} from '../base/files.js'
import {displayPath} from '../base/paths.js'
import {slugOf} from '../base/slug.js'
import {shellWord} from '../base/text.js'
import type {Project} from '../project/project.js'
import {Catalogue} from './catalogue.js'
import type {Scope} from './definition.js'
import {DefinitionError} from './front-matter.js'
import {AGENT_FOLDERS} from './sources.js'

export type OwnScope = Extract<Scope, 'project' | 'user'>

export function isOwn(scope: Scope): scope is OwnScope {
  return scope === 'project' || scope === 'user'
}

export function newPath(project: Project, scope: OwnScope, name: string): string {
  return join(scope === 'user' ? homeFolder() : project.root, AGENT_FOLDERS[0], `${slugOf(name)}.md`)
}

export function refuseTakenName(project: Project, scope: OwnScope, name: string, ownPath?: string): void {
  const same = new Catalogue(project).list(scope).agents.find((agent) => slugOf(agent.name) === slugOf(name))
  if (same && ![same, ...same.shadows].some(({path}) => path === ownPath)) throw takenError(same.path as string, name)
}

export function writeNew(path: string, text: string): void {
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

export function explainErrors<T>(path: string | undefined, read: () => T): T {
  try {
    return read()
  } catch (error) {
    if (!(error instanceof DefinitionError)) throw error
    throw new OmaError('invalid_input', error.message, 'Nothing was saved. Correct that and try again.').at(
      path && `${displayPath(path)}:${error.line}`,
    )
  }
}
