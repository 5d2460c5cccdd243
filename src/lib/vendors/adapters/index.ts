import type {VendorAdapter} from '../contract.js'
import {claude} from './claude.js'
import {codebuddy} from './codebuddy.js'
import {codex} from './codex.js'
import {gemini} from './gemini.js'
import {qwen} from './qwen.js'

/** With no vendor configured, the first of these that is installed is used. */
export const BUILT_IN_VENDORS: VendorAdapter[] = [gemini, claude, codex, qwen, codebuddy]
