import fs from 'node:fs'
import {join} from 'node:path'
import {box, eventually} from './sandbox.js'

export const SECOND = 1000
export const MINUTE = 60 * SECOND
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR

const clockFile = () => join(box.notes, 'clock')

/** Gives every oma that the sandbox starts from now on the clock of clock.cjs. */
export function holdClock() {
  setClock(0)
  box.env.CLOCK_FILE = clockFile()
  box.env.NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, 'clock.cjs'))}`
}

/** Sets the time that has passed since `holdClock`. */
export function setClock(ms) {
  fs.writeFileSync(`${clockFile()}-next`, String(ms))
  fs.renameSync(`${clockFile()}-next`, clockFile())
}

/** Sets the clock, and waits until an oma at work has lived through that time. */
export async function outlast(ms) {
  setClock(ms)
  await eventually(() => fs.existsSync(`${clockFile()}-${ms}`))
}
