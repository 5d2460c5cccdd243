import {suspendedMs} from './suspension.js'

/** After oma was suspended, its timers are due before it has read what arrived meanwhile. */
const SECOND_LOOK_MS = 50

/** A timer that can be pushed back, does not count the machine's sleep, and lets pending output have its say first. */
export class Alarm {
  private timer: NodeJS.Timeout | undefined
  private readonly ms: number
  private readonly ring: () => void

  /** With 0 it never rings. */
  constructor(ms: number, ring: () => void) {
    this.ms = ms
    this.ring = ring
  }

  restart(): this {
    this.cancel()
    return this.start()
  }

  /** Does nothing while it is already running. */
  start(): this {
    if (!this.timer && this.ms !== 0) this.wait(this.ms)
    return this
  }

  cancel(): void {
    clearTimeout(this.timer)
    this.timer = undefined
  }

  private wait(ms: number): void {
    const suspendedBefore = suspendedMs()
    const started = performance.now()
    this.timer = setTimeout(() => {
      const suspended = suspendedMs() - suspendedBefore
      const left = ms - (performance.now() - started - suspended)
      if (suspended > 0 && left > 0) this.wait(Math.min(left, ms))
      else this.timer = setTimeout(this.ring, SECOND_LOOK_MS)
    }, ms)
  }
}
