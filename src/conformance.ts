// The conformance kit for vendor plugins: `import {assertConforms} from 'oma/conformance'`.
export {assertConforms} from './lib/conformance/assert-conforms.js'
export type {ExpectedOutcome, Recording} from './lib/conformance/recording.js'
