import {readFileSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {namesIn} from '../base/files.js'
import {appendToResultFile, memoriesDir, withoutOwnPart} from '../store/result-file.js'

// What an agent writes in a result file is in no commit, so it travels in the report.

const NAME = /^result-[^/\\]*\.md$/

/** On the worker: the agents' own text by file name. The files go, so that no later job sends it again. */
export function takeResultFiles(root: string): Record<string, string> {
  const files: Record<string, string> = {}
  for (const name of namesIn(memoriesDir(root)).filter((each) => NAME.test(each))) {
    const path = join(memoriesDir(root), name)
    const text = withoutOwnPart(readFileSync(path, 'utf8'))
    if (text) files[name] = text
    rmSync(path)
  }
  return files
}

export function addResultFiles(root: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files).filter(([each]) => NAME.test(each))) {
    appendToResultFile(root, name, `${text}\n`)
  }
}
