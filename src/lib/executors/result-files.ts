import {appendFileSync, mkdirSync, readFileSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {namesIn} from '../base/files.js'
import {memoriesDir} from '../runs/result-file.js'

// What an agent writes in a result file is in no commit, so it travels in the report.

const NAME = /^result-[^/\\]*\.md$/
const OMAS_PART = /<!-- oma: start -->.*?<!-- oma: end -->/s

/** On the worker: the agents' own text by file name. The files go, so that no later job sends it again. */
export function takeResultFiles(root: string): Record<string, string> {
  const files: Record<string, string> = {}
  for (const name of namesIn(memoriesDir(root)).filter((each) => NAME.test(each))) {
    const path = join(memoriesDir(root), name)
    const text = readFileSync(path, 'utf8').replace(OMAS_PART, '').trim()
    if (text) files[name] = text
    rmSync(path)
  }
  return files
}

export function addResultFiles(root: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files).filter(([each]) => NAME.test(each))) {
    mkdirSync(memoriesDir(root), {recursive: true})
    appendFileSync(join(memoriesDir(root), name), `\n${text}\n`)
  }
}
