import type {Executor, ExecutorsHook} from 'oma/plugin'

// Imported on use, so that naming another executor does not load bullmq.
const queue: Executor = {
  name: 'queue',
  check: async (vendors) => (await import('./submitter/check.js')).check(vendors),
  execute: async (job, channel) => (await import('./submitter/execute.js')).execute(job, channel),
}

const hook: ExecutorsHook = () => ({contract: 1, executors: [queue]})

export default hook
