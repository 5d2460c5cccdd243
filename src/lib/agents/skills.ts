import {join} from 'node:path'
import {homeFolder} from '../base/environment.js'
import {statIfPresent} from '../base/files.js'

/** Under the project root, then under the home folder. */
const SKILL_FOLDERS = ['.agents/skills', '.codebuddy/skills', '.claude/skills']

/** The path of a skill's `SKILL.md`. */
export function findSkill(root: string, name: string): string | undefined {
  if (/\.\.|[/\\]/.test(name)) return undefined
  return [root, homeFolder()]
    .flatMap((base) => SKILL_FOLDERS.map((folder) => join(base, folder, name, 'SKILL.md')))
    .find((path) => statIfPresent(path)?.isFile())
}

export function missingSkillNote(name: string): string {
  return `The skill "${name}" was not found in ${SKILL_FOLDERS[0]}, so the agent works without it.`
}
