// The public contract for vendor plugins: `import type {VendorsHook} from 'oma/plugin'`.
export * from './lib/vendors/contract.js'
