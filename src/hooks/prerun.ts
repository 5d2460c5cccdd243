import type {Hook} from '@oclif/core'
import {findProjectRoot} from '../lib/project/root.js'

/** Finds the project before any command runs. Its workspaces are scanned only when a task needs one. */
const hook: Hook.Prerun = async function () {
  this.debug('project root: %s', findProjectRoot(process.cwd()))
}

export default hook
