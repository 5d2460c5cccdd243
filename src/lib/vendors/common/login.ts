import {parseEnv} from 'node:util'
import {type Fields, fieldsOf, isFields} from '../../base/fields.js'
import type {AuthState, Machine, VendorAdapter} from '../contract.js'

/** The part of an adapter that `doctor`, `auth:status` and the sandbox use. */
export type Setup = Required<Pick<VendorAdapter, 'auth' | 'mcpConfigs' | 'state'>> &
  Pick<VendorAdapter, 'hasOwnSandbox'>

export const UNKNOWN: AuthState = {status: 'unknown', method: null}
export const LOGGED_OUT: AuthState = {status: 'unauthenticated', method: null}

export function loggedInBy(method: string): AuthState {
  return {status: 'authenticated', method}
}

/** JSON files with comments, merged so that a later one wins. A file that is missing or broken adds what it can. */
export async function readSettings({read}: Machine, ...paths: string[]): Promise<Fields> {
  const texts = paths.flatMap((path) => read(path) ?? [])
  if (texts.length === 0) return {}
  // Loaded here, since every run loads the adapters and none needs this.
  const {parse} = await import('jsonc-parser')
  return texts.map((text) => fieldsOf(parse(text))).reduce(merge)
}

/** The environment, over the first of the `.env` files that exists. */
export function withDotenv({env, read}: Machine, paths: string[]): Machine['env'] {
  const text = paths.map((path) => read(path)).find((content) => content !== undefined)
  return {...parseEnv(text ?? ''), ...env}
}

function merge(base: Fields, later: Fields): Fields {
  const merged = Object.entries(later).map(([key, value]) => [
    key,
    isFields(value) ? merge(fieldsOf(base[key]), value) : value,
  ])
  return {...base, ...Object.fromEntries(merged)}
}
