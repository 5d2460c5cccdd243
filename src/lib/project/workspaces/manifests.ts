import {join} from 'node:path'
import {type Fields, fieldsOf} from '../../base/fields.js'
import {textOrNothing} from '../../base/read-text.js'
import {readManifest} from './documents.js'

/** What a folder's manifests state, whatever their language. */
export interface Manifests {
  name: string | undefined
  hasJavaScript: boolean
  hasOtherLanguage: boolean
  dependencies: string[]
  devDependencies: string[]
  /** package.json scripts and Nx executors, one a line. */
  commands: string
  /** The manifests of other languages, without comments and indirect dependencies. */
  otherText: string
  nxType: unknown
  startable: boolean
  importable: boolean
  /** Published for others to import, so a `start` script only serves its own development. */
  published: boolean
  /** Packed for a registry, be it a library or a program. */
  distributed: boolean
}

const OTHER_MANIFEST =
  /^(pyproject\.toml|requirements\.txt|Pipfile|setup\.py|manage\.py|go\.mod|Cargo\.toml|pom\.xml|(build|settings)\.gradle(\.kts)?|build\.sbt|.+\.(csproj|fsproj|sln)|Gemfile|composer\.json|mix\.exs|pubspec\.yaml|Package\.swift)$/
const NOT_OWN_DEPENDENCY = /^[ \t]*(#|\/\/).*|^.*\/\/ indirect$/gm
const OTHER_NAME = /^name\s*[=:]\s*["']?([\w.-]+)|^module \S*?([\w.-]+?)(\/v\d+)?$/m
/** A library's `dev` script rebuilds it; an app's runs it. */
const ONLY_REBUILDS = /\b(tsc|tsup|tsdown|rollup|unbuild|bunchee|storybook|build|watch$)\b/

export function isManifest(file: string): boolean {
  return file === 'package.json' || file === 'project.json' || OTHER_MANIFEST.test(file)
}

export async function readManifests(folder: string, files: string[]): Promise<Manifests> {
  const read = async (file: string): Promise<Fields> => (files.includes(file) ? readManifest(join(folder, file)) : {})
  const npm = await read('package.json')
  const nx = await read('project.json')
  const others = files.filter((file) => OTHER_MANIFEST.test(file))
  const otherText = others.map((file) => textOrNothing(join(folder, file)).replace(NOT_OWN_DEPENDENCY, '')).join('\n')
  const scripts = fieldsOf(npm.scripts)
  const executors = Object.values(fieldsOf(nx.targets)).map((target) => fieldsOf(target).executor)
  const otherName = OTHER_NAME.exec(otherText)
  const importable = [npm.exports, npm.files, npm.types, npm.typings, npm.module, npm.peerDependencies].some(Boolean)
  return {
    name: [npm.name, nx.name, otherName?.[1], otherName?.[2]].find(isText),
    hasJavaScript: files.includes('package.json'),
    hasOtherLanguage: others.length > 0,
    dependencies: Object.keys({...fieldsOf(npm.dependencies), ...fieldsOf(npm.peerDependencies)}),
    devDependencies: Object.keys(fieldsOf(npm.devDependencies)),
    commands: [...Object.values(scripts), ...executors].filter(isText).join('\n'),
    otherText,
    nxType: nx.projectType,
    startable: [scripts.start, scripts.dev, scripts.serve].some((line) => isText(line) && !ONLY_REBUILDS.test(line)),
    importable,
    published: importable && Boolean(npm.publishConfig) && !npm.bin,
    distributed: npm.private !== true && Boolean(npm.publishConfig ?? npm.files),
  }
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== ''
}
