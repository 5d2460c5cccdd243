import {readFileSync, realpathSync, statSync} from 'node:fs'
import {basename} from 'node:path'
import {OmaError} from '../base/errors.js'
import {replaceFile} from '../base/files.js'
import {displayPath} from '../base/paths.js'
import {readText} from '../base/read-text.js'
import type {Project} from '../project/project.js'
import {Catalogue} from './catalogue.js'
import {type Agent, parseDefinition} from './definition.js'
import type {OwnScope} from './own-files.js'
import {explainErrors, isOwn, newPath, refuseTakenName, writeNew} from './own-files.js'
import {type DefinitionChanges, rewriteDefinition} from './rewrite.js'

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
