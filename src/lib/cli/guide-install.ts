import {intro, multiselect, outro, select, text} from '@clack/prompts'
import {printable} from '../base/text.js'
import type {Choices} from '../project-commands/pack/apply.js'
import {PRESET_NAMES, PRESETS, STACKS, usesStack} from '../project-commands/pack/presets.js'
import type {Survey} from '../project-commands/pack/survey.js'
import {answerTo} from './ask.js'

/** Asks for what the flags left open. Enter takes what was found. */
export async function guideInstall(survey: Survey, given: Choices): Promise<Choices> {
  intro(printable(`Set up oma in ${survey.project.root}`))
  const preset =
    given.preset ??
    (await answerTo(
      select({
        message: 'Which roles do you need?',
        initialValue: survey.selection.preset,
        options: PRESET_NAMES.map((value) => ({value, hint: PRESETS[value].join(', ')})),
      }),
    ))
  const stack =
    given.stack ??
    (usesStack(preset)
      ? await answerTo(
          select({
            message: 'What is the backend written in?',
            initialValue: survey.selection.stack,
            options: STACKS.map((value) => ({value, hint: value === 'other' ? 'no language notes' : undefined})),
          }),
        )
      : undefined)
  const settings = survey.hasSettings ? {} : await askSettings(survey.vendors)
  outro(survey.hasSettings ? 'Your config stays as it is.' : 'You can change these later in .agents/oma-config.yaml.')
  return {preset, stack, ...settings}
}

async function askSettings(found: string[]): Promise<Choices> {
  const vendors = found.length > 1 ? await askVendors(found) : found
  const language = await answerTo(
    text({message: 'In which language should agents answer?', placeholder: 'en', defaultValue: 'en'}),
  )
  return {vendors, language: language.trim() === 'en' ? undefined : language.trim()}
}

async function askVendors(found: string[]): Promise<string[]> {
  const optionsOf = (names: string[]): {value: string}[] => names.map((value) => ({value}))
  const chosen = await answerTo(
    multiselect({
      message: 'Which vendors does this project use? (space picks, enter confirms)',
      options: optionsOf(found),
      initialValues: found,
    }),
  )
  if (chosen.length === 1) return chosen
  const first = await answerTo(select({message: 'Which one runs agents by default?', options: optionsOf(chosen)}))
  return [first, ...chosen.filter((name) => name !== first)]
}
