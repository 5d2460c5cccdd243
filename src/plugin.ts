// The public contract for vendor plugins: `import type {VendorsHook} from 'oma/plugin'`.

export type * from './lib/executors/contract.js'
export * from './lib/vendors/contract.js'
