import {rmSync} from 'node:fs'
import {OmaError} from '../base/errors.js'
import {slugOf} from '../base/slug.js'
import {shellWord} from '../base/text.js'
import type {Project} from '../project/project.js'
import {Catalogue} from './catalogue.js'
import {type Agent, parseDefinition} from './definition.js'
import type {OwnScope} from './own-files.js'
import {explainErrors, isOwn, newPath, refuseTakenName, writeNew} from './own-files.js'
import {type DefinitionChanges, EMPTY_DEFINITION, rewriteDefinition} from './rewrite.js'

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
