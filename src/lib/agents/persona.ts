import {dirname} from 'node:path'
import {readText} from '../base/read-text.js'
import type {Definition} from './definition.js'
import {findSkill, missingSkillNote} from './skills.js'

export interface Persona {
  text: string
  notes: string[]
}

/** The system prompt of a run. Skills are put in whole, because vendors look for them in different places. */
export function personaOf(agent: Definition, root: string, language = 'en'): Persona {
  const parts = [agent.prompt]
  const notes: string[] = []
  for (const name of agent.skills) {
    const path = findSkill(root, name)
    if (!path) notes.push(missingSkillNote(name))
    else {
      const body = readText(path)
        .replace(/^\s*---\n.*?\n---[ \t]*\n/s, '')
        .trim()
      parts.push(`# Skill: ${name}\n\nIts other files are in ${dirname(path)}.\n\n${body}`)
    }
  }
  if (!/^en(\b|glish)/i.test(language)) parts.push(`Write your answer in this language: ${language}.`)
  return {text: parts.filter(Boolean).join('\n\n'), notes}
}
