import {relative} from 'node:path'
import {foldersUpFrom, isInside} from '../../base/paths.js'
import type {VendorRequest} from '../contract.js'

/** The folders from the top of the repository down to the workspace's parent. Empty when the workspace is the top. */
export function outerFolders({top, workspace}: VendorRequest): string[] {
  const above = foldersUpFrom(workspace).slice(1)
  return top ? above.filter((folder) => isInside(folder, top)).reverse() : []
}

/** The flag that opens the whole repository. The path is relative, since some vendors split a path at a comma. */
export function openTop(flag: string, {top, workspace}: VendorRequest, from = workspace): string[] {
  return top && top !== from ? [`${flag}=${relative(from, top)}`] : []
}

/** A glob for one folder. Vendors do not agree on an escape, so `?` stands for each special character. */
export function globOf(folder: string): string {
  return folder.replace(/[*[\](){}|\\!]/g, '?')
}
