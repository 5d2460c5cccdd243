import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {foldersUpFrom, isInside} from '../base/paths.js'

export const PLAN_FILE = '.agents/plan.json'

/** A workspace with its project root: in the checkout, in a worktree, or as they were before the task. */
export interface Place {
  workspace: string
  root: string
}

/** The workspace and the folders above it, as far as the project goes. */
export function foldersInReach({workspace, root}: Place): string[] {
  return foldersUpFrom(workspace).filter((folder) => folder === workspace || isInside(folder, root))
}

/** The paths that exist with one of these names, nearest first. */
export function findUpwards(place: Place, ...names: string[]): string[] {
  return foldersInReach(place)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .filter((path) => existsSync(path))
}
