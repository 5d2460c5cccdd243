import {mkdirSync, writeFileSync} from 'node:fs'
import {dirname, join, posix} from 'node:path'
import {withTempFolder} from '../base/temp-folder.js'
import {tryGit} from '../git/git.js'
import {loadConfig, type ProjectConfig} from '../project/config.js'
import {CONFIG_FILE} from '../project/root.js'
import type {Payload} from '../remote/messages.js'

/** The submitter's config as the job's base has it. Only its `verify` commands are used. */
export async function configOfJob(repository: string, root: string, {base, spec}: Payload): Promise<ProjectConfig> {
  const content = await tryGit(repository, ['cat-file', 'blob', `${base}:${posix.join(spec.root, CONFIG_FILE)}`])
  return withTempFolder(async (folder) => {
    mkdirSync(dirname(join(folder, CONFIG_FILE)))
    writeFileSync(join(folder, CONFIG_FILE), content ?? '')
    return {...loadConfig(folder), root}
  })
}
