import {parseDefinition} from '../../agents/definition.js'
import {rewriteDefinition} from '../../agents/rewrite.js'
import {decodeText} from '../../base/read-text.js'
import {type PackFile, type PackFiles, STACK_DIR, textFile, VARIANTS_DIR} from './layout.js'
import {PRESETS, ROLES, type Selection, skillOf} from './presets.js'

/** The pack's files as this project gets them. A preset leaves out roles; whatever else a registry has always comes. */
export function selectFiles(all: PackFiles, {preset, stack}: Selection): PackFiles {
  const leftOut = ROLES.filter((role) => !PRESETS[preset].includes(role))
  const variant = `${VARIANTS_DIR}/${stack}/`
  const files: PackFiles = new Map()
  for (const [path, file] of all) {
    if (leftOut.some((role) => path === `agents/${role}.md` || path.startsWith(`skills/${skillOf(role)}/`))) continue
    if (path.startsWith(variant)) files.set(`${STACK_DIR}/${path.slice(variant.length)}`, file)
    else if (!path.startsWith(`${VARIANTS_DIR}/`) && !files.has(path)) files.set(path, file)
  }
  for (const role of ROLES) {
    const agent = files.get(`agents/${role}.md`)
    const skill = skillOf(role)
    if (agent && files.has(`skills/${skill}/SKILL.md`)) files.set(`agents/${role}.md`, withSkill(agent, skill))
  }
  return files
}

/** The built-in agents name no skill, since they also run where none is installed. */
function withSkill(agent: PackFile, skill: string): PackFile {
  try {
    const text = decodeText(agent.content, skill)
    return parseDefinition(text, skill).skills.length > 0 ? agent : textFile(rewriteDefinition(text, {skills: [skill]}))
  } catch {
    // A broken definition is installed as it is, and agent:list names its line.
    return agent
  }
}
