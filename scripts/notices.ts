import {readdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import type {OutputChunk} from 'rolldown'

const PACKAGE_FOLDER = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/
const LEGAL_FILE = /^(licen[cs]e|copying|notice)/i
const INTRODUCTION = `The files in this folder contain code from the packages below.
The packages in oma's node_modules folder carry their own licences.`

/** The licence of each package that has code in the bundle. Minifying drops the notices in the code itself. */
export function thirdPartyNotices(chunks: OutputChunk[]): string {
  const folders = chunks
    .flatMap(({modules}) => Object.entries(modules))
    .filter(([, {renderedLength}]) => renderedLength > 0)
    .flatMap(([path]) => path.match(PACKAGE_FOLDER) ?? [])
  const notices = new Set([...new Set(folders)].map(noticeOf).sort())
  return `${[INTRODUCTION, ...notices].join(`\n\n${'='.repeat(80)}\n`)}\n`
}

function noticeOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8').trim()
  const {name, version, license}: Record<string, string> = JSON.parse(read('package.json'))
  const texts = readdirSync(folder)
    .filter((file) => LEGAL_FILE.test(file))
    .map(read)
  if (texts.length === 0) throw new Error(`${name} is bundled, but ${folder} has no licence file.`)
  return [`${name} ${version} (${license})`, ...texts].join('\n\n')
}
