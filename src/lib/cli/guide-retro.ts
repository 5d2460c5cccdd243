import {intro, log, outro, select, text} from '@clack/prompts'
import type {RetroNotes} from '../project-commands/retro/saved.js'
import {answerTo} from './ask.js'

/** The columns that the prompts' frame takes. */
export const MARGIN = 3
const MOODS = ['great', 'good', 'mixed', 'rough']

/** Shows the figures, then asks for what they leave out. */
export async function askRetroNotes(figures: string): Promise<RetroNotes> {
  intro('Retro')
  log.message(figures)
  const options = MOODS.map((value) => ({value}))
  const notes = {
    mood: await answerTo(select({message: 'How was the mood?', options, initialValue: 'good'})),
    summary: await askLine('Sum it up in a sentence', 'Enter skips'),
    notableEvents: await askList('Notable events, such as a release or an outage'),
    keyLearnings: await askList('What did you learn?'),
    nextSteps: await askList('What comes next?'),
  }
  outro('That is all.')
  return notes
}

async function askLine(message: string, placeholder: string): Promise<string> {
  return (await answerTo(text({message, placeholder, defaultValue: ''}))).trim()
}

async function askList(message: string): Promise<string[]> {
  const items: string[] = []
  for (let item = await askLine(message, 'One at a time; Enter skips'); item; ) {
    items.push(item)
    item = await askLine('Another?', 'Enter goes on')
  }
  return items
}
