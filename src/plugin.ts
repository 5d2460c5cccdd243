// The public contract for plugins: `import type {VendorsHook} from 'oma/plugin'`.
export {printable} from './lib/base/text.js'
export {checkFormat, FORMAT_FLAGS, printJson, wantsJson} from './lib/cli/format.js'
export type * from './lib/remote/contract.js'
export * from './lib/vendors/contract.js'
