import {CommandActivity} from '../process/activity.js'
import type {ProcessInfo} from '../process/table.js'
import type {Observer} from './observer.js'

/** Calls `onWork` whenever a command that the agent is waiting for has done something. */
export class CommandWatch {
  private readonly activity = new CommandActivity()
  private readonly seen: Observer
  private readonly onWork: () => void
  private isLooking = false

  constructor(seen: Observer, onWork: () => void) {
    this.seen = seen
    this.onWork = onWork
  }

  get servers(): number {
    return this.activity.servers
  }

  /** Without a process table, a call that the agent is in has the benefit of the doubt. */
  async sample(processes: ProcessInfo[] | undefined): Promise<void> {
    const {seen, activity} = this
    if (seen.isInCommand) {
      if (!processes || activity.busyAmong(processes).length > 0) this.onWork()
    } else if (seen.awaitsBackground && processes && !this.isLooking) {
      this.isLooking = true
      const finishing = await activity.finishingAmong(processes)
      this.isLooking = false
      if (finishing.length > 0 && seen.awaitsBackground) this.onWork()
    }
  }
}
