/** Tells this copy of oma from others in the same process: in other threads, or installed twice. */
export const INSTANCE_ID = Math.random().toString(36).slice(2, 10)
