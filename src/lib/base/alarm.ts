/** After oma was suspended, its timers are due before it has read what arrived meanwhile. */
const SECOND_LOOK_MS = 50

/** A timer that can be pushed back, and that lets pending output have its say before it rings. */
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
    if (this.timer || this.ms === 0) return this
    this.timer = setTimeout(() => {
      this.timer = setTimeout(this.ring, SECOND_LOOK_MS)
    }, this.ms)
    return this
  }

  cancel(): void {
    clearTimeout(this.timer)
    this.timer = undefined
  }
}
