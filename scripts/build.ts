import {mkdirSync, readdirSync, rmSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {Plugin, settings} from '@oclif/core'
import {build} from 'esbuild'
import {replaceFile} from '../src/lib/base/files.js'

const root = dirname(import.meta.dirname)
const dist = join(root, 'dist')

// An entry for each command and hook, so that a command loads only the chunks it needs.
const {outputFiles} = await build({
  absWorkingDir: root,
  entryPoints: ['src/*.ts', 'src/commands/**/*.ts', 'src/hooks/*.ts'],
  outbase: 'src',
  outdir: dist,
  chunkNames: 'chunks/[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  minify: true,
  // oclif loads these only for plugins that are not compiled, or under Yarn.
  external: ['typescript', 'ts-node', 'pnpapi'],
  // Its default build loads its own files in a way that a bundler cannot follow.
  alias: {'jsonc-parser': 'jsonc-parser/lib/esm/main.js'},
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  write: false,
})

// Replaced file by file, so that an oma at work from this checkout never meets an empty folder.
for (const {path, text} of outputFiles) {
  mkdirSync(dirname(path), {recursive: true})
  replaceFile(path, text, 0o644)
}
const built = new Set(outputFiles.map(({path}) => path))
for (const name of readdirSync(dist, {recursive: true, encoding: 'utf8'})) {
  if (name.endsWith('.js') && !built.has(join(dist, name))) rmSync(join(dist, name))
}

settings.enableAutoTranspile = false
const plugin = new Plugin({
  root,
  type: 'core',
  ignoreManifest: true,
  errorOnManifestCreate: true,
  respectNoCacheDefault: true,
})
await plugin.load()
const commands = Object.fromEntries(Object.entries(plugin.manifest.commands).sort(([a], [b]) => (a < b ? -1 : 1)))
replaceFile(join(root, 'oclif.manifest.json'), `${JSON.stringify({...plugin.manifest, commands}, null, 2)}\n`, 0o644)
