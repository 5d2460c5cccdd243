import {existsSync} from 'node:fs'
import {dirname, join} from 'node:path'
import type {VendorRequest} from 'oma/plugin'

const CONFIG_NAMES = ['opencode.json', 'opencode.jsonc', '.opencode']

/** opencode looks for config and instructions up to the nearest `.git`. These are the folders from there to the top. */
export function foldersAboveSubmodule({top, workspace}: VendorRequest): string[] {
  const folders = [workspace]
  for (let folder = workspace; top && folder.length > top.length; folder = dirname(folder))
    folders.push(dirname(folder))
  const nearestRepository = folders.findIndex((folder) => existsSync(join(folder, '.git')))
  return nearestRepository < 0 ? [] : folders.slice(nearestRepository + 1)
}

export function notesOnSuperproject(request: VendorRequest): string[] {
  const paths = foldersAboveSubmodule(request).flatMap((folder) => CONFIG_NAMES.map((name) => join(folder, name)))
  return paths.some((path) => existsSync(path))
    ? ['The workspace is in a submodule, so the opencode config and plugins of the repository around it do not hold.']
    : []
}
