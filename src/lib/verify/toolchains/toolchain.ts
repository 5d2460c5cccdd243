import {delimiter} from 'node:path'
import {currentEnv} from '../../base/environment.js'
import type {Language} from '../languages.js'
import type {Place} from '../place.js'
import type {Kind} from '../profile.js'

export interface ProjectCommand {
  name: string
  /** Absent for one that the config adds. */
  kind?: Kind
  /** Absent for one from the config, which may cover any. */
  language?: Language
  /** For the shell. */
  line: string
  /** What users are shown, when `line` is unwieldy. */
  label?: string
  /** The text of the package script that `line` runs. */
  script?: string
  /** The folder that it runs in, from the workspace. */
  folder: string
  /** It depends on the place, since the same command also runs in the code as it was before. */
  env?(place: Place): Record<string, string>
  /** Whether it reads the workspace's files from stdin, with a NUL between them. */
  readsFileList?: boolean
  /** For a test runner whose output does not tell. It is asked after a success. */
  foundNoTests?(place: Place): Promise<boolean>
}

/** A folder with a manifest, as the workspace of a `Place`. */
export interface Package extends Place {
  /** The same folder in the user's checkout, where ignored things such as a virtual environment are. */
  checkout: Place
}

export type Detected = Omit<ProjectCommand, 'folder'> & {kind: Kind}

export interface Toolchain {
  language: Language
  manifests: string[]
  commandsOf(found: Package): Promise<Detected[]> | Detected[]
}

export function when(condition: boolean, command: Detected): Detected[] {
  return condition ? [command] : []
}

export function pathWith(folders: string[], rest = currentEnv().PATH): string {
  return [...folders, rest].filter(Boolean).join(delimiter)
}
